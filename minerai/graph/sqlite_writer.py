"""The embedded index: writing it. One process writes, and others may prepare the rows."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any, ClassVar, NamedTuple

import orjson

from minerai.graph.concepts import Synonyms, build_concept, node_spelt
from minerai.graph.edges import build_edges
from minerai.graph.entries import Batch, edge_row
from minerai.graph.index import Share

_STALE_AT_ONCE = 5000
_AMONG = "IN (SELECT value FROM json_each(?))"
_SEARCHES = {"statements": ("sentence_search", "words"), "names": ("name_search", "key")}
# Rows arrive in no order of these. A new file gets them once its tables are full, by one sort each.
_STATEMENT_INDEX = (
    "statements_by_edge ON statements (edge, standing, score DESC, document) WHERE claim IS NOT NULL"
)
# These cover the filters, so that even a hub's edges are counted and ranked without reading a record.
_RANKED = "support DESC, score DESC, id, predicate, subject_type, object_type"
_LAST_INDEXES = (
    f"edges_by_subject ON edges (subject, {_RANKED}, object)",
    f"edges_by_object ON edges (object, {_RANKED}, subject)",
    f"edges_by_rank ON edges ({_RANKED})",
    "names_by_key ON names (key)",
)

_Rows = list[tuple[Any, ...]]


class _Recomputed(NamedTuple):
    stale_edges: list[str]
    edges: _Rows
    tallies: _Rows
    stale_nodes: list[str]
    concepts: _Rows
    names: _Rows


class SqliteWriter:
    remote: ClassVar[bool] = False

    def __init__(self, connection: sqlite3.Connection, *, live: bool) -> None:
        """In a file that is `live`, each step is a transaction. Any other is thrown away unless finished."""
        self._sql, self._end_step = connection, connection.commit if live else lambda: None

    def replace(self, batch: Batch) -> None:
        spellings = Counter(spelling for row in batch.documents for spelling in row.spellings)
        for (old,) in self._among("SELECT spellings FROM documents WHERE id", batch.ids):
            spellings.subtract(orjson.loads(old))
        self._among("INSERT OR IGNORE INTO stale_edges SELECT edge FROM statements WHERE document", batch.ids)
        self._among("DELETE FROM documents WHERE id", batch.ids)
        self._replace_searched("statements", "document", batch.ids, batch.statements)
        self._insert("documents", [(*row[:-1], orjson.dumps(row.spellings)) for row in batch.documents])
        self._mark("stale_edges", (row.edge for row in batch.statements))
        changes = sorted((node_spelt(one), one, change) for one, change in spellings.items())
        self._insert("spellings", changes, "ON CONFLICT DO UPDATE SET documents = documents + ?3")
        self._mark("stale_nodes", (node for node, *_ in changes))
        self._end_step()

    def stale_shares(self) -> Sequence[Share]:
        self._sql.execute(f"CREATE INDEX IF NOT EXISTS {_STATEMENT_INDEX}")
        edges, nodes = self._starts("stale_edges"), self._starts("stale_nodes")
        return _Lazy(
            [
                *(partial(self._share, edge, None) for edge in edges),
                *(partial(self._share, None, node) for node in nodes),
            ]
        )

    def keep(self, recomputed: _Recomputed) -> None:
        edges, nodes = recomputed.stale_edges, recomputed.stale_nodes
        self._among("DELETE FROM edges WHERE id", edges)
        self._among("DELETE FROM tallies WHERE edge", edges)
        self._among("DELETE FROM concepts WHERE id", nodes)
        self._among("DELETE FROM spellings WHERE NOT documents AND node", nodes)
        for table in ("edges", "tallies", "concepts"):
            self._insert(table, getattr(recomputed, table))
        known = self._among("SELECT node, key FROM names WHERE node", nodes)
        renamed = {node for node, *_ in set(recomputed.names).symmetric_difference(known)}
        self._replace_searched(
            "names", "node", sorted(renamed), [row for row in recomputed.names if row[0] in renamed]
        )
        self._end_step()

    def finish(self, versions: Mapping[str, int]) -> None:
        for index in _LAST_INDEXES:
            self._sql.execute(f"CREATE INDEX IF NOT EXISTS {index}")
        for table in ("stale_edges", "stale_nodes", "applied"):
            self._sql.execute(f"DELETE FROM {table}")
        self._insert("applied", list(versions.items()))
        self._sql.commit()

    def _starts(self, table: str) -> list[str]:
        """The first id of each share."""
        return [
            id_
            for (id_,) in islice(
                self._sql.execute(f"SELECT id FROM {table} ORDER BY id"), 0, None, _STALE_AT_ONCE
            )
        ]

    def _share(self, first_edge: str | None, first_node: str | None) -> Share:
        query = f"SELECT id FROM {{}} WHERE id >= ? ORDER BY id LIMIT {_STALE_AT_ONCE}"
        edges = [id_ for (id_,) in self._sql.execute(query.format("stale_edges"), [first_edge])]
        nodes = [id_ for (id_,) in self._sql.execute(query.format("stale_nodes"), [first_node])]
        claims = self._among(
            "SELECT claim, count(*), max(score) FROM statements WHERE claim IS NOT NULL AND edge",
            edges,
            "GROUP BY edge, claim",
        )
        spellings = self._among("SELECT * FROM spellings WHERE documents AND node", nodes)
        return partial(_recompute, edges, claims.fetchall(), nodes, spellings.fetchall())

    def _replace_searched(
        self, table: str, owner: str, ids: list[str], rows: Sequence[tuple[Any, ...]]
    ) -> None:
        """Keeps a full-text index in step with its table. Triggers would flush it after every row."""
        search, text = _SEARCHES[table]
        self._among(
            f"""INSERT INTO {search} ({search}, rowid, {text})
                SELECT 'delete', number, {text} FROM {table} WHERE {owner}""",
            ids,
            "ORDER BY number",
        )
        self._among(f"DELETE FROM {table} WHERE {owner}", ids)
        (last,) = self._sql.execute(f"SELECT coalesce(max(number), 0) FROM {table}").fetchone()
        self._insert(table, [(None, *row) for row in rows])
        self._sql.execute(
            f"""INSERT INTO {search} (rowid, {text})
                SELECT number, {text} FROM {table} WHERE number > ?""",
            [last],
        )

    def _mark(self, table: str, ids: Iterable[str]) -> None:
        self._insert(table, [(id_,) for id_ in sorted(set(ids))], "ON CONFLICT DO NOTHING")

    def _among(self, start: str, ids: Sequence[str], end: str = "") -> sqlite3.Cursor:
        return self._sql.execute(f"{start} {_AMONG} {end}", [orjson.dumps(ids).decode()])

    def _insert(self, table: str, rows: Sequence[tuple[Any, ...]], end: str = "") -> None:
        if rows:
            self._sql.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))}) {end}", rows)


class _Lazy(Sequence[Share]):
    """Loads each share only when a worker is ready for it."""

    def __init__(self, loaders: Sequence[Callable[[], Share]]) -> None:
        self._loaders = loaders

    def __len__(self) -> int:
        return len(self._loaders)

    def __getitem__(self, index: Any) -> Any:
        return self._loaders[index]()


def _recompute(
    stale_edges: list[str], claims: _Rows, stale_nodes: list[str], spellings: _Rows, synonyms: Synonyms
) -> _Recomputed:
    found = _Recomputed(stale_edges, [], [], stale_nodes, [], [])
    for edge in build_edges(claims):
        found.edges.append(tuple(edge_row(edge)))
        for place, tally in enumerate(edge["tallies"]):
            found.tallies.append(
                (edge["id"], place, tally["source"], tally["year"], tally["support"], tally["score"])
            )
    counts: dict[str, dict[str, int]] = defaultdict(dict)
    for node, spelling, documents in spellings:
        counts[node][spelling] = documents
    for node, spelt in counts.items():
        concept = build_concept(spelt, synonyms)
        found.concepts.append((node, concept.popularity, orjson.dumps(concept._asdict())))
        found.names.extend((node, key) for key in concept.keys)
    return found
