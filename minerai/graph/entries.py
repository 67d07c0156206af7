"""The rows that both indexes hold. Each has a `record`, JSON as `export` writes it, and fields to search."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import orjson

from minerai.graph.concepts import spellings_of
from minerai.graph.edges import link_of, standing
from minerai.graph.words import words_of
from minerai.results import Plain


class DocumentRow(NamedTuple):
    id: str
    source: str
    mined: bool
    refusal: str | None
    file_key: str
    mention_count: int
    record: bytes
    mentions: bytes
    """As the store has them, in a JSON table. None is searched for, and each would repeat its sentence."""
    spellings: list[str]


class StatementRow(NamedTuple):
    document: str
    position: int
    edge: str
    subject: str
    predicate: str
    object: str
    subject_type: str
    object_type: str
    source: str
    year: int | None
    standing: int
    score: float
    best: bool
    """Of its document's statements for this edge."""
    claim: str | None
    """Only on the document's best statement of each standing, since a document counts once."""
    words: str
    record: bytes


class EdgeRow(NamedTuple):
    id: str
    subject: str
    predicate: str
    object: str
    subject_type: str
    object_type: str
    support: int
    score: float
    record: bytes


class Batch(NamedTuple):
    """The new state of some documents. Those of `ids` without a row are deleted."""

    ids: list[str]
    documents: list[DocumentRow]
    statements: list[StatementRow]


def document_row(
    document: Plain, mentions: Sequence[Mapping[str, Any]], *, mined: bool, refusal: str | None, file_key: str
) -> DocumentRow:
    return DocumentRow(
        document["id"],
        document["source"],
        mined,
        refusal,
        file_key,
        len(mentions),
        orjson.dumps(document),
        _pack_mentions(mentions),
        spellings_of(mentions),
    )


def _pack_mentions(mentions: Sequence[Mapping[str, Any]]) -> bytes:
    table = [tuple(mentions[0]), *[tuple(one.values()) for one in mentions]] if mentions else [()]
    return orjson.dumps(table)


def unpack_mentions(table: list[list[Any]]) -> Any:
    header, *rows = table
    return [dict(zip(header, row, strict=True)) for row in rows]


def statement_rows(statements: Sequence[Plain]) -> list[StatementRow]:
    """Of one document."""
    rows, edges, claims = [], set(), set()
    ranked = sorted((standing(one).value, -one["score"], position) for position, one in enumerate(statements))
    for kind, _, position in ranked:
        one = statements[position]
        edge, subject, predicate, object_ = link = link_of(one)
        rows.append(
            StatementRow(
                one["document_id"],
                position,
                edge,
                subject[0],
                predicate,
                object_[0],
                subject[2],
                object_[2],
                one["source"],
                one["year"],
                kind,
                one["score"],
                edge not in edges,
                None if (edge, kind) in claims else link.claim(one["source"], one["year"], kind),
                words_of(one["sentence"]),
                orjson.dumps(one),
            )
        )
        edges.add(edge)
        claims.add((edge, kind))
    return rows


def edge_row(edge: Plain) -> EdgeRow:
    subject, object_ = edge["subject"], edge["object"]
    ends = subject["id"], edge["predicate"], object_["id"], subject["type"], object_["type"]
    return EdgeRow(edge["id"], *ends, edge["support"], edge["score"], orjson.dumps(edge))
