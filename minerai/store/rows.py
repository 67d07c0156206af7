"""Between the readers' records, the rows of `documents`, and the documents that users see."""

import zlib
from dataclasses import replace

from minerai.identity import content_id
from minerai.records import Candidate, Citation, Deletion, Section
from minerai.results import Document, Plain
from minerai.store.parts import Row
from minerai.store.schemas import BUCKETS, CITATION, DELETION, RETRACTION

_DOCUMENT_FIELDS = tuple(Document.model_fields)


def record_rows(record: Citation | Deletion, candidates: list[Candidate], of_file: Row) -> list[Row]:
    """`of_file` holds the columns that all rows of one file share."""
    version = {"version": record.version, "revised": record.revised}
    if isinstance(record, Deletion):
        return [of_file | _keyed(record.id, DELETION) | version]
    citation = {
        "content_hash": content_id(replace(record, revised=None)),
        "text_hash": content_id(
            of_file["source"],
            [tuple(section) for section in record.sections],
            [tuple(one) for one in candidates],
        ),
        "title": record.title,
        "year": record.year,
        "retracted": record.retracted,
        "journal": record.journal,
        "doi": record.doi,
        "publication_types": record.publication_types,
        "mesh_headings": record.mesh_headings,
        "sections": record.sections,
        "candidates": candidates,
    }
    # A notice gets a row under the retracted paper's id.
    notice = {"notice": record.id, "content_hash": citation["content_hash"]}
    notices = [of_file | _keyed(id_, RETRACTION) | notice for id_ in record.retracts]
    return [of_file | _keyed(record.id, CITATION) | version | citation, *notices]


def _keyed(id_: str, kind: str) -> Row:
    return {"id": id_, "bucket": zlib.crc32(id_.encode()) % BUCKETS, "kind": kind}


def row_text(row: Row) -> tuple[list[Section], list[Candidate]]:
    return [Section(**one) for one in row["sections"]], [Candidate(**one) for one in row["candidates"]]


def row_document(row: Row, withdrawn: bool) -> Plain:
    return {name: row[name] for name in _DOCUMENT_FIELDS} | {"retracted": row["retracted"] or withdrawn}
