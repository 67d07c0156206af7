"""The embedded index: writing it. Each step is one transaction."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

import orjson

from minerai.graph.concepts import Synonyms, build_concept, node_spelt
from minerai.graph.edges import build_edges
from minerai.graph.entries import Batch, edge_row

_STALE_AT_ONCE = 20_000
_AMONG = "IN (SELECT value FROM json_each(?))"
_SEARCHES = {
    "statements": ("sentence_search", "words", "1"),
    "names": ("name_search", "key", "name NOT NULL"),
}


class SqliteWriter:
    remote: ClassVar[bool] = False

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection

    def replace(self, batch: Batch) -> None:
        with self._sql:
            spellings = Counter(spelling for row in batch.documents for spelling in row.spellings)
            for (old,) in self._among("SELECT spellings FROM documents WHERE id", batch.ids):
                spellings.subtract(old.split("\n") if old else ())
            self._among(
                "INSERT OR IGNORE INTO stale_edges SELECT edge FROM statements WHERE document", batch.ids
            )
            self._among("DELETE FROM documents WHERE id", batch.ids)
            self._replace_searched("statements", "document", batch.ids, batch.statements)
            rows = [row._replace(spellings="\n".join(row.spellings)) for row in batch.documents]  # type: ignore[arg-type]
            self._insert("documents", rows)
            self._mark("stale_edges", (row.edge for row in batch.statements))
            changes = sorted((node_spelt(one), one, change) for one, change in spellings.items())
            self._insert("spellings", changes, "ON CONFLICT DO UPDATE SET documents = documents + ?3")
            self._mark("stale_nodes", (node for node, *_ in changes))

    def stale_shares(self) -> Sequence[int]:
        counts = "SELECT max((SELECT count(*) FROM stale_edges), (SELECT count(*) FROM stale_nodes))"
        return range(-(-self._sql.execute(counts).fetchone()[0] // _STALE_AT_ONCE))

    def recompute(self, share: int, shares: int, synonyms: Synonyms) -> None:
        """The shares come one after another, so each is simply the next of what is left."""
        with self._sql:
            self._recompute_edges(self._take("stale_edges"))
            self._recompute_concepts(self._take("stale_nodes"), synonyms)

    def finish(self, versions: Mapping[str, int]) -> None:
        with self._sql:
            self._sql.execute("DELETE FROM applied")
            self._insert("applied", list(versions.items()))

    def _recompute_edges(self, ids: list[str]) -> None:
        claims = self._among(
            "SELECT claim, count(*), max(score) FROM statements WHERE claim IS NOT NULL AND edge",
            ids,
            "GROUP BY edge, claim",
        )
        edges = list(build_edges(claims))
        self._among("DELETE FROM edges WHERE id", ids)
        self._among("DELETE FROM tallies WHERE edge", ids)
        self._insert("edges", [edge_row(edge) for edge in edges])
        self._insert(
            "tallies",
            [
                (edge["id"], place, tally["source"], tally["year"], tally["support"], tally["score"])
                for edge in edges
                for place, tally in enumerate(edge["tallies"])
            ],
        )

    def _recompute_concepts(self, ids: list[str], synonyms: Synonyms) -> None:
        self._among("DELETE FROM spellings WHERE NOT documents AND node", ids)
        spellings: dict[str, dict[str, int]] = defaultdict(dict)
        for node, spelling, documents in self._among("SELECT * FROM spellings WHERE node", ids):
            spellings[node][spelling] = documents
        concepts = {node: build_concept(counts, synonyms) for node, counts in spellings.items()}
        self._among("DELETE FROM concepts WHERE id", ids)
        self._insert("concepts", [(node, concept.dumps()) for node, concept in concepts.items()])
        names = [(node, key, one.names.get(key)) for node, one in concepts.items() for key in one.keys]
        known = self._among("SELECT node, key, name FROM names WHERE node", ids)
        renamed = {node for node, *_ in set(names).symmetric_difference(known)}
        self._replace_searched("names", "node", list(renamed), [row for row in names if row[0] in renamed])

    def _replace_searched(
        self, table: str, owner: str, ids: list[str], rows: Sequence[tuple[Any, ...]]
    ) -> None:
        """Keeps a full-text index in step with its table. Triggers would flush it after every row."""
        search, text, searched = _SEARCHES[table]
        self._among(
            f"""INSERT INTO {search} ({search}, rowid, {text})
                SELECT 'delete', number, {text} FROM {table} WHERE {searched} AND {owner}""",
            ids,
            "ORDER BY number",
        )
        self._among(f"DELETE FROM {table} WHERE {owner}", ids)
        (last,) = self._sql.execute(f"SELECT coalesce(max(number), 0) FROM {table}").fetchone()
        self._insert(table, [(None, *row) for row in rows])
        self._sql.execute(
            f"""INSERT INTO {search} (rowid, {text})
                SELECT number, {text} FROM {table} WHERE number > ? AND {searched}""",
            [last],
        )

    def _mark(self, table: str, ids: Iterable[str]) -> None:
        self._insert(table, [(id_,) for id_ in sorted(set(ids))], "ON CONFLICT DO NOTHING")

    def _take(self, table: str) -> list[str]:
        ids = [
            id_ for (id_,) in self._sql.execute(f"SELECT id FROM {table} ORDER BY id LIMIT {_STALE_AT_ONCE}")
        ]
        self._sql.executemany(f"DELETE FROM {table} WHERE id <= ?", [ids[-1:]] if ids else [])
        return ids

    def _among(self, start: str, ids: Sequence[str], end: str = "") -> sqlite3.Cursor:
        return self._sql.execute(f"{start} {_AMONG} {end}", [orjson.dumps(ids).decode()])

    def _insert(self, table: str, rows: Sequence[tuple[Any, ...]], end: str = "") -> None:
        if rows:
            self._sql.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))}) {end}", rows)
