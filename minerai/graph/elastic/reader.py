"""The graph in Elasticsearch: searching it, through the aliases, so that a rebuild interrupts nothing."""

from collections.abc import Iterator, Sequence
from typing import Any

import orjson

from minerai.graph.concepts import SHORT_NAME, Concept, trigrams
from minerai.graph.elastic import filters
from minerai.graph.elastic.client import PAGE, Client
from minerai.graph.elastic.filters import all_of, any_of
from minerai.graph.entries import unpack_mentions
from minerai.graph.index import SIMILAR_CONCEPTS, EdgeCount, EdgeFilter, Records, Stored
from minerai.results import Edge, Plain, Statement

_BEST_STATEMENTS = ["standing", {"score": "desc"}, "document", "position"]
_SEARCHES_AT_ONCE = 100


class ElasticReader:
    def __init__(self, client: Client, name: str, versions: dict[str, int]) -> None:
        self._client, self._name, self._versions = client, name, versions

    def versions(self) -> dict[str, int]:
        return self._versions

    def count(self, what: Records) -> int:
        if what != "mentions":
            return self._client.count(self._alias(what), all_of())
        body = {"size": 0, "aggs": {"mentions": {"sum": {"field": "mention_count"}}}}
        return int(self._client.search(self._alias("documents"), body)["aggregations"]["mentions"]["value"])

    def all_mined(self) -> bool:
        return not self._client.count(self._alias("documents"), {"term": {"mined": False}})

    def refusals(self) -> list[tuple[str, str, str]]:
        refused = self._sources("documents", {"exists": {"field": "refusal"}})
        return [(one["file_key"], one["id"], one["refusal"]) for one in refused]

    def scan(self, what: Stored, source: str | None) -> Iterator[str]:
        wanted = EdgeFilter(source=source)
        query = all_of(*filters.scored_edges(wanted) if what == "edges" else filters.scope(wanted))
        order = ["document", "position"] if what == "statements" else ["id"]
        return (orjson.dumps(one["record"]).decode() for one in self._sources(what, query, order))

    def mentions(self, source: str | None) -> Iterator[tuple[Plain, Any]]:
        for one in self._sources("documents", all_of(*filters.scope(EdgeFilter(source=source)))):
            yield one["record"], unpack_mentions(one["mentions"])

    def concepts(self, ids: Sequence[str], key: str) -> list[Concept]:
        query = any_of({"terms": {"id": ids}}, {"term": {"keys": key}})
        return [Concept(**one["record"]) for one in self._sources("concepts", query)]

    def similar_concepts(self, key: str) -> list[Concept]:
        found: list[Plain] = []
        if len(key) <= SHORT_NAME:
            # A key starts with a letter or a digit.
            found += self._sources("concepts", {"regexp": {"keys": f"{key[0]}.{{0,{len(key)}}}"}})
        if shared := [
            {"constant_score": {"filter": {"term": {"keys.trigrams": one}}}} for one in trigrams(key)
        ]:
            found += self._sources(
                "concepts", any_of(*shared), ["_score", {"popularity": "desc"}, "id"], SIMILAR_CONCEPTS
            )
        return [Concept(**one["record"]) for one in found]

    def count_edges(self, wanted: EdgeFilter) -> EdgeCount:
        scored = filters.scored_edges(wanted)
        queries = all_of(*scored, *filters.supported(wanted)), all_of(*scored, filters.unsupported(wanted))
        bodies = [{"query": query, "size": 0, "track_total_hits": True} for query in queries]
        replies = self._client.search_each(self._alias("edges"), bodies)
        return EdgeCount(*(reply["hits"]["total"]["value"] for reply in replies))

    def edges(self, wanted: EdgeFilter, limit: int | None) -> list[Edge]:
        query = all_of(*filters.scored_edges(wanted), *filters.supported(wanted))
        found = self._sources("edges", query, filters.edge_order(wanted), limit or None)
        return [Edge.model_validate(one["record"]) for one in found]

    def evidence(self, edges: Sequence[Edge], wanted: EdgeFilter, limit: int) -> list[list[Statement]]:
        queries = [
            all_of(
                {"term": {"edge": edge.id}},
                {"term": {"best": True}},
                *filters.scope(wanted),
                *filters.at_least("score", _least_score(edge, limit)),
            )
            for edge in edges
        ]
        if limit > PAGE:
            return [self._statements(query, limit) for query in queries]
        bodies = [{"query": query, "sort": _BEST_STATEMENTS, "size": limit} for query in queries]
        return [
            [Statement.model_validate(hit["_source"]["record"]) for hit in reply["hits"]["hits"]]
            for start in range(0, len(bodies), _SEARCHES_AT_ONCE)
            for reply in self._client.search_each(
                self._alias("statements"), bodies[start : start + _SEARCHES_AT_ONCE]
            )
        ]

    def search(
        self, phrases: Sequence[str], wanted: EdgeFilter, limit: int | None
    ) -> tuple[int, list[Statement]]:
        query = all_of(
            *({"match_phrase": {"words": {"query": phrase, "analyzer": "whitespace"}}} for phrase in phrases),
            *filters.ends(wanted),
            *filters.scope(wanted),
            *filters.at_least("score", wanted.min_score),
        )
        return self._client.count(self._alias("statements"), query), self._statements(query, limit or None)

    def _alias(self, kind: str) -> str:
        return f"{self._name}-{kind}"

    def _statements(self, query: Plain, limit: int | None) -> list[Statement]:
        found = self._sources("statements", query, _BEST_STATEMENTS, limit)
        return [Statement.model_validate(one["record"]) for one in found]

    def _sources(
        self, kind: str, query: Plain, order: Sequence[object] = ("id",), limit: int | None = None
    ) -> Iterator[Plain]:
        hits = self._client.hits(self._alias(kind), {"query": query, "sort": order}, limit)
        return (hit["_source"] for hit in hits)


def _least_score(edge: Edge, limit: int) -> float:
    """A score that the best `limit` statements reach, which spares ranking most of a large edge's.

    Each supporting tally's score is that of another document.
    """
    scores = sorted((tally.score for tally in edge.tallies if tally.support), reverse=True)
    return scores[limit - 1] if edge.support > PAGE and len(scores) >= limit else 0
