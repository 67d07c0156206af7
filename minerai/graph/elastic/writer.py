"""The graph in Elasticsearch: writing it, from any number of processes.

There are no transactions. What is about to go stale is noted first, and the notes stay until the whole
update is done, so that whoever repeats a step or takes up an abandoned update finds all that is left to do.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, ClassVar

import orjson

from minerai.graph.concepts import Synonyms, build_concept, node_spelt
from minerai.graph.edges import build_edges
from minerai.graph.elastic.client import Client, connect
from minerai.graph.elastic.server import Server
from minerai.graph.entries import Batch, DocumentRow, EdgeRow, StatementRow, edge_row
from minerai.graph.index import Share
from minerai.identity import content_id
from minerai.results import Plain

_BUCKETS = 256
_NOTES_A_SHARE = 512
_AT_ONCE = 4000
_CLAIMS_AT_ONCE = 10_000


@dataclass(frozen=True)
class ElasticWriter:
    server: Server
    indexes: Mapping[str, str]
    """By kind."""
    empty: bool
    """Whether they held nothing when the update began."""
    complete: Callable[[Mapping[str, int]], None]
    remote: ClassVar[bool] = True

    def replace(self, batch: Batch) -> None:
        old_edges, old_spellings = ({}, []) if self.empty else self._held(batch.ids)
        self._note_stale(
            {*old_edges.values(), *(row.edge for row in batch.statements)},
            {*old_spellings, *(spelling for row in batch.documents for spelling in row.spellings)},
        )
        statements = {f"{row.document}/{row.position}": _source(row) for row in batch.statements}
        self._write("statements", dict.fromkeys(old_edges) | statements)
        documents = {row.id: _document_source(row) for row in batch.documents}
        self._write("documents", dict.fromkeys(() if self.empty else batch.ids) | documents)

    def stale_shares(self) -> Sequence[Share]:
        self._client.refresh([self.indexes[kind] for kind in ("stale", "statements", "documents")])
        notes = self._client.count(self.indexes["stale"], {"match_all": {}})
        shares = min(_BUCKETS, -(-notes // _NOTES_A_SHARE))
        return [partial(self._recompute, range(share, _BUCKETS, shares)) for share in range(shares)]

    def keep(self, recomputed: None) -> None:
        """Each share has written its own."""

    def finish(self, versions: Mapping[str, int]) -> None:
        self._client.refresh([self.indexes["edges"], self.indexes["concepts"]])
        self.complete(versions)

    def _recompute(self, buckets: range, synonyms: Synonyms) -> None:
        edges, spellings = set(), set()
        ours = {"terms": {"bucket": list(buckets)}}
        for hit in self._client.hits(self.indexes["stale"], {"query": ours, "sort": ["id"]}):
            edges.update(hit["_source"]["edges"])
            spellings.update(hit["_source"]["spellings"])
        for ids in _batches(edges):
            built = {edge["id"]: _edge_source(edge) for edge in build_edges(self._claims(ids))}
            self._write("edges", dict.fromkeys(ids) | built)
        counts: dict[str, dict[str, int]] = defaultdict(dict)
        for some in _batches(spellings):
            for spelling, documents in self._count_documents(some).items():
                counts[node_spelt(spelling)][spelling] = documents
        for ids in _batches(counts):
            self._recompute_concepts({id_: counts[id_] for id_ in ids}, synonyms)

    @property
    def _client(self) -> Client:
        return connect(self.server, patient=True)

    def _write(self, kind: str, sources: Mapping[str, bytes | None]) -> None:
        self._client.write(self.indexes[kind], sources)

    def _held(self, ids: list[str]) -> tuple[dict[str, str], list[str]]:
        """Of these documents: each statement's edge, by the statement's `_id`, and the spellings."""
        statements = self._client.hits(
            self.indexes["statements"],
            {
                "query": {"terms": {"document": ids}},
                "sort": ["document", "position", "edge"],
                "_source": False,
            },
        )
        documents = self._client.hits(
            self.indexes["documents"],
            {"query": {"terms": {"id": ids}}, "sort": ["id"], "_source": ["spellings"]},
        )
        return (
            {hit["_id"]: hit["sort"][-1] for hit in statements},
            [spelling for hit in documents for spelling in hit["_source"].get("spellings", ())],
        )

    def _note_stale(self, edges: Iterable[str], spellings: Iterable[str]) -> None:
        """One note for each bucket. All of a node's spellings fall in the same one."""
        notes: dict[int, Plain] = defaultdict(lambda: {"edges": [], "spellings": []})
        for edge in sorted(edges):
            notes[_bucket(edge)]["edges"].append(edge)
        for spelling in sorted(spellings):
            notes[_bucket(node_spelt(spelling))]["spellings"].append(spelling)
        named = {content_id(note): note | {"bucket": bucket} for bucket, note in notes.items()}
        self._write("stale", {id_: orjson.dumps(note | {"id": id_}) for id_, note in named.items()})

    def _claims(self, edges: list[str]) -> Iterator[tuple[str, int, float]]:
        groups: Plain = {"size": _CLAIMS_AT_ONCE, "sources": [{"claim": {"terms": {"field": "claim"}}}]}
        aggregation = {"composite": groups, "aggs": {"score": {"max": {"field": "score"}}}}
        while True:
            page = self._aggregate("statements", {"edge": edges}, aggregation)
            yield from (
                (one["key"]["claim"], one["doc_count"], one["score"]["value"]) for one in page["buckets"]
            )
            if len(page["buckets"]) < _CLAIMS_AT_ONCE:
                return
            groups["after"] = page["after_key"]

    def _count_documents(self, spellings: list[str]) -> dict[str, int]:
        ids = list(map(_spelling_id, spellings))
        # Exact on any number of shards, since each returns every term that is included.
        terms = {"field": "spelling_ids", "include": ids, "size": len(ids)}
        found = self._aggregate("documents", {"spelling_ids": ids}, {"terms": terms})
        counts = {one["key"]: one["doc_count"] for one in found["buckets"]}
        return {spelling: counts.get(id_, 0) for spelling, id_ in zip(spellings, ids, strict=True)}

    def _aggregate(self, kind: str, terms: Plain, aggregation: Plain) -> Any:
        body = {"query": {"terms": terms}, "size": 0, "aggs": {"groups": aggregation}}
        return self._client.search(self.indexes[kind], body)["aggregations"]["groups"]

    def _recompute_concepts(self, recounted: Mapping[str, dict[str, int]], synonyms: Synonyms) -> None:
        """A concept keeps the counts of those of its spellings that are not stale."""
        known = {"query": {"terms": {"id": list(recounted)}}, "sort": ["id"]}
        hits = () if self.empty else self._client.hits(self.indexes["concepts"], known)
        before = {hit["_source"]["id"]: dict(hit["_source"]["spellings"]) for hit in hits}
        # An `_id` may have only 512 bytes.
        sources: dict[str, bytes | None] = dict.fromkeys(map(content_id, before))
        for id_, counts in recounted.items():
            if spellings := {one: count for one, count in (before.get(id_, {}) | counts).items() if count}:
                concept = build_concept(spellings, synonyms)
                source = {"id": id_, "keys": concept.keys, "popularity": concept.popularity}
                sources[content_id(id_)] = orjson.dumps(
                    source | {"spellings": sorted(spellings.items()), "record": concept._asdict()}
                )
        self._write("concepts", sources)


def _source(row: DocumentRow | StatementRow | EdgeRow, **more: object) -> bytes:
    source = row._asdict()
    source.update(more, record=orjson.Fragment(row.record))
    return orjson.dumps(source)


def _document_source(row: DocumentRow) -> bytes:
    return _source(
        row, mentions=orjson.Fragment(row.mentions), spelling_ids=list(map(_spelling_id, row.spellings))
    )


@lru_cache(maxsize=1 << 16)
def _spelling_id(spelling: str) -> str:
    """Lucene looks up short terms several times faster."""
    return content_id(spelling)


def _edge_source(edge: Plain) -> bytes:
    # Over any choice of tallies, the highest `rank` belongs to the one that gives the edge its score.
    tallies = [
        {
            "source": tally["source"],
            "year": tally["year"],
            "support": tally["support"],
            "score": tally["score"],
            "rank": tally["score"] - (0 if tally["support"] else 2),
        }
        for tally in edge["tallies"]
    ]
    return _source(edge_row(edge), tallies=tallies)


def _bucket(id_: str) -> int:
    return zlib.crc32(id_.encode()) % _BUCKETS


def _batches(ids: Iterable[str]) -> Iterator[list[str]]:
    ordered = sorted(ids)
    return (ordered[start : start + _AT_ONCE] for start in range(0, len(ordered), _AT_ONCE))
