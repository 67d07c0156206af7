"""The embedded index: searching it. SQLite's write-ahead log lets this run during an ingest."""

import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import orjson

from minerai.graph.concepts import SHORT_NAME, Concept, trigrams
from minerai.graph.entries import unpack_mentions
from minerai.graph.index import SIMILAR_CONCEPTS, EdgeCount, EdgeFilter, Records, Stored
from minerai.relations import SYMMETRIC_PREDICATES
from minerai.results import Edge, Plain, Statement

_OF_SOURCE = "(:source IS NULL OR source = :source)"
_IN_SCOPE = f"""{_OF_SOURCE}
    AND (:first_year IS NULL OR year >= :first_year) AND (:last_year IS NULL OR year <= :last_year)"""
_BEST_EDGES = "ORDER BY support DESC, score DESC, id"


class SqliteReader:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection

    def versions(self) -> dict[str, int]:
        return dict(self._sql.execute("SELECT name, version FROM applied"))

    def count(self, what: Records) -> int:
        query = (
            "SELECT sum(mention_count) FROM documents"
            if what == "mentions"
            else f"SELECT count(*) FROM {what}"
        )
        return self._sql.execute(query).fetchone()[0] or 0

    def all_mined(self) -> bool:
        return not self._sql.execute("SELECT 1 FROM documents WHERE NOT mined").fetchone()

    def refusals(self) -> list[tuple[str, str, str]]:
        return self._sql.execute(
            "SELECT file_key, id, refusal FROM documents WHERE refusal IS NOT NULL ORDER BY id"
        ).fetchall()

    def scan(self, what: Stored, source: str | None) -> Iterator[str]:
        query = {
            "documents": f"SELECT record FROM documents WHERE {_OF_SOURCE} ORDER BY id",
            "statements": f"SELECT record FROM statements WHERE {_OF_SOURCE} ORDER BY document, position",
            "edges": f"""SELECT record FROM edges
                WHERE EXISTS (SELECT 1 FROM tallies WHERE edge = edges.id AND {_OF_SOURCE}) ORDER BY id""",
        }[what]
        return (record.decode() for (record,) in self._sql.execute(query, {"source": source}))

    def mentions(self, source: str | None) -> Iterator[tuple[Plain, Any]]:
        query = f"SELECT record, mentions FROM documents WHERE {_OF_SOURCE} ORDER BY id"
        for record, mentions in self._sql.execute(query, {"source": source}):
            yield orjson.loads(record), unpack_mentions(orjson.loads(mentions))

    def concepts(self, ids: Sequence[str], key: str) -> list[Concept]:
        rows = self._sql.execute(
            f"""SELECT record FROM concepts
                WHERE id IN ({", ".join("?" * len(ids))}) OR id IN (SELECT node FROM names WHERE key = ?)""",
            [*ids, key],
        )
        return [Concept(**orjson.loads(record)) for (record,) in rows]

    def similar_concepts(self, key: str) -> list[Concept]:
        rows = self._sql.execute(
            f"""WITH sharing AS (
                    SELECT node, count(DISTINCT value) AS shared
                    FROM json_each(:trigrams) CROSS JOIN name_search(value) AS hits
                    CROSS JOIN names ON number = hits.rowid GROUP BY node
                )
                SELECT record FROM concepts WHERE id IN (
                    SELECT id FROM sharing CROSS JOIN concepts ON id = node
                    ORDER BY shared DESC, popularity DESC, id LIMIT {SIMILAR_CONCEPTS}
                ) OR id IN (
                    SELECT node FROM names WHERE :length <= {SHORT_NAME}
                    AND key BETWEEN :initial AND :initial || char(0x10ffff) AND length(key) <= :length + 1
                )""",
            {
                "trigrams": json.dumps(list(map(_quoted, trigrams(key)))),
                "initial": key[0],
                "length": len(key),
            },
        )
        return [Concept(**orjson.loads(record)) for (record,) in rows]

    def count_edges(self, wanted: EdgeFilter) -> EdgeCount:
        counts = "count(*) FILTER (WHERE support >= :min_support), count(*) FILTER (WHERE NOT support)"
        rows = [
            self._sql.execute(f"SELECT {counts} FROM {part}", _parameters(wanted)).fetchone()
            for part in _edge_parts(wanted)
        ]
        return EdgeCount(*map(sum, zip(*rows, strict=True)))

    def edges(self, wanted: EdgeFilter, limit: int | None) -> list[Edge]:
        best = " UNION ALL ".join(
            f"""SELECT * FROM (
                    SELECT id, support, score FROM {part} AND support >= :min_support
                    {_BEST_EDGES} LIMIT :limit
                )"""
            for part in _edge_parts(wanted)
        )
        rows = self._sql.execute(
            f"""SELECT (SELECT record FROM edges WHERE edges.id = best.id)
                FROM ({best} {_BEST_EDGES} LIMIT :limit) AS best {_BEST_EDGES}""",
            _parameters(wanted) | {"limit": limit or -1},
        )
        return [Edge.model_validate_json(record) for (record,) in rows]

    def evidence(self, edges: Sequence[Edge], wanted: EdgeFilter, limit: int) -> list[list[Statement]]:
        query = f"""SELECT record FROM statements WHERE edge = :edge AND claim IS NOT NULL AND best
            AND {_IN_SCOPE} ORDER BY standing, score DESC, document LIMIT :limit"""
        parameters = _parameters(wanted) | {"limit": limit}
        return [self._statements(query, parameters | {"edge": edge.id}) for edge in edges]

    def search(
        self, phrases: Sequence[str], wanted: EdgeFilter, limit: int | None
    ) -> tuple[int, list[Statement]]:
        hits = f"""FROM statements WHERE number IN (SELECT rowid FROM sentence_search(:phrases))
            AND ({" OR ".join(_either_way(wanted))}) AND {_IN_SCOPE} AND score >= :min_score"""
        parameters = _parameters(wanted) | {"phrases": " ".join(map(_quoted, phrases)), "limit": limit or -1}
        (total,) = self._sql.execute(f"SELECT count(*) {hits}", parameters).fetchone()
        ranked = f"SELECT record {hits} ORDER BY standing, score DESC, document, position LIMIT :limit"
        return total, self._statements(ranked, parameters)

    def _statements(self, query: str, parameters: dict[str, Any]) -> list[Statement]:
        return [Statement.model_validate_json(record) for (record,) in self._sql.execute(query, parameters)]


def _quoted(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""'))


def _parameters(wanted: EdgeFilter) -> dict[str, Any]:
    """Users' values only ever travel as parameters; collections as JSON, so that any size is one."""
    return {
        name: json.dumps(sorted(value))
        if isinstance(value, Collection) and not isinstance(value, str)
        else value
        for name, value in (vars(wanted) | {"symmetric": SYMMETRIC_PREDICATES}).items()
    }


def _either_way(wanted: EdgeFilter) -> list[str]:
    """Conditions of which a wanted row meets exactly one. With a node named, each suits an index."""

    def among(column: str, name: str) -> str:
        return "1" if getattr(wanted, name) is None else f"{column} IN (SELECT value FROM json_each(:{name}))"

    def from_end(near: str, far: str) -> str:
        typed = f"{far}_type = :entity_type" if wanted.entity_type else "1"
        return f"{among(near, 'entities')} AND {among(f'+{far}', 'others')} AND {typed}"

    always = [among("predicate", "predicates")]
    choices = []
    if wanted.subjects is not None or wanted.objects is not None:
        forward = f"{among('subject', 'subjects')} AND {among('object', 'objects')}"
        backward = f"{among('object', 'subjects')} AND {among('subject', 'objects')}"
        choices.append((forward, f"{backward} AND predicate IN (SELECT value FROM json_each(:symmetric))"))
    if wanted.entities is not None or wanted.entity_type:
        choices.append((from_end("subject", "object"), from_end("object", "subject")))
    if not choices:
        return always
    (first, second), *others = choices
    common = " AND ".join([*always, *(f"({one} OR {other})" for one, other in others)])
    return [f"{first} AND {common}", f"{second} AND NOT ({first}) AND {common}"]


def _edge_parts(wanted: EdgeFilter) -> list[str]:
    """Tables with WHERE clauses. Together they hold each edge once that is wanted, support apart."""
    if not wanted.scoped:
        high = "score >= :min_score" if wanted.min_score else "1"
        return [f"edges WHERE {condition} AND {high}" for condition in _either_way(wanted)]
    return [
        f"""(SELECT id, sum(tallies.support) AS support,
                coalesce(max(tallies.score) FILTER (WHERE tallies.support), max(tallies.score)) AS score
            FROM edges CROSS JOIN tallies ON edge = id WHERE {condition} AND {_IN_SCOPE} GROUP BY id
        ) WHERE score >= :min_score"""
        for condition in _either_way(wanted)
    ]
