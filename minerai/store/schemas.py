"""The columns of the store's three tables."""

import pyarrow as pa

CITATION, DELETION, RETRACTION = "citation", "deletion", "retraction"
BUCKETS = 1024


def _list_of(**fields: pa.DataType) -> pa.DataType:
    return pa.list_(pa.field("element", pa.struct(fields)))


_TEXT, _INT, _FLAG, _SCORE = pa.string(), pa.int32(), pa.bool_(), pa.float64()

FILES = pa.schema(
    {
        "run": pa.int64(),
        "path": _TEXT,
        "key": _TEXT,
        "rejects": _list_of(place=_TEXT, cause=_TEXT),
    }
)

DOCUMENTS = pa.schema(
    {
        "run": pa.int64(),
        "file_key": _TEXT,
        "reader": _INT,
        "source": _TEXT,
        "id": _TEXT,
        "bucket": _INT,
        "kind": _TEXT,
        "version": _INT,
        "revised": pa.date32(),
        "release": pa.int64(),
        "content_hash": _TEXT,
        "text_hash": _TEXT,
        "notice": _TEXT,
        "title": _TEXT,
        "year": _INT,
        "retracted": _FLAG,
        "journal": _TEXT,
        "doi": _TEXT,
        "publication_types": pa.list_(pa.field("element", _TEXT)),
        "mesh_headings": _list_of(id=_TEXT, name=_TEXT, major=_FLAG),
        "sections": _list_of(name=_TEXT, text=_TEXT),
        "candidates": _list_of(section_index=_INT, start=_INT, end=_INT),
    }
)

DOCUMENT_TEXTS = pa.schema(
    DOCUMENTS.field(name) for name in ("source", "text_hash", "sections", "candidates")
)

RESULTS = pa.schema(
    {
        "run": pa.int64(),
        "text_hash": _TEXT,
        "source": _TEXT,
        "models": _TEXT,
        "lexicon": _TEXT,
        "refusal": _TEXT,
        "mentions": _list_of(
            section_index=_INT,
            sentence_start=_INT,
            sentence_end=_INT,
            start=_INT,
            end=_INT,
            text=_TEXT,
            type=_TEXT,
            score=_SCORE,
            concept_id=_TEXT,
            name=_TEXT,
        ),
        "statements": _list_of(
            subject=_INT,
            object=_INT,
            task=_TEXT,
            label=_TEXT,
            predicate=_TEXT,
            score=_SCORE,
            negated=_FLAG,
            speculative=_FLAG,
        ),
    }
)
