"""An `EdgeFilter` in Query DSL. Users' values are only ever terms and numbers in it."""

from minerai.graph.index import EdgeFilter
from minerai.relations import SYMMETRIC_PREDICATES
from minerai.results import Plain

_SUPPORTING = {"range": {"tallies.support": {"gte": 1}}}


def all_of(*queries: Plain) -> Plain:
    return {"bool": {"filter": list(queries)}} if queries else {"match_all": {}}


def any_of(*queries: Plain) -> Plain:
    return {"bool": {"should": list(queries), "minimum_should_match": 1}}


def at_least(field: str, least: float) -> list[Plain]:
    return [{"range": {field: {"gte": least}}}] if least else []


def ends(wanted: EdgeFilter) -> list[Plain]:
    """For edges and statements alike."""

    def among(field: str, name: str) -> list[Plain]:
        values = getattr(wanted, name)
        return [] if values is None else [{"terms": {field: sorted(values)}}]

    def from_end(near: str, far: str) -> Plain:
        typed = [{"term": {f"{far}_type": wanted.entity_type}}] if wanted.entity_type else []
        return all_of(*among(near, "entities"), *among(far, "others"), *typed)

    queries = among("predicate", "predicates")
    if wanted.subjects is not None or wanted.objects is not None:
        symmetric = {"terms": {"predicate": sorted(SYMMETRIC_PREDICATES)}}
        forward = all_of(*among("subject", "subjects"), *among("object", "objects"))
        queries.append(
            any_of(forward, all_of(symmetric, *among("object", "subjects"), *among("subject", "objects")))
        )
    if wanted.entities is not None or wanted.entity_type:
        queries.append(any_of(from_end("subject", "object"), from_end("object", "subject")))
    return queries


def scope(wanted: EdgeFilter, prefix: str = "") -> list[Plain]:
    """For statements, documents or, with a prefix, tallies."""
    queries: list[Plain] = [{"term": {f"{prefix}source": wanted.source}}] if wanted.source else []
    limits = {"gte": wanted.first_year, "lte": wanted.last_year}
    if years := {name: year for name, year in limits.items() if year is not None}:
        queries.append({"range": {f"{prefix}year": years}})
    return queries


def scored_edges(wanted: EdgeFilter) -> list[Plain]:
    """All of the filter but its minimum support."""
    if not wanted.scoped:
        return [*ends(wanted), *at_least("score", wanted.min_score)]
    high = at_least("tallies.score", wanted.min_score)
    only_unsupported = all_of(_with_tally(wanted, *high), unsupported(wanted))
    scored = (
        any_of(_with_tally(wanted, _SUPPORTING, *high), only_unsupported) if high else _with_tally(wanted)
    )
    return [*ends(wanted), scored]


def supported(wanted: EdgeFilter) -> list[Plain]:
    # No part of an edge has more support than the whole.
    whole = at_least("support", wanted.min_support)
    if not (wanted.scoped and wanted.min_support):
        return whole
    # Only a relevance score can add up nested values.
    each = {
        "query": all_of(*scope(wanted, "tallies.")),
        "field_value_factor": {"field": "tallies.support"},
        "boost_mode": "replace",
    }
    summed = {"nested": {"path": "tallies", "score_mode": "sum", "query": {"function_score": each}}}
    return [*whole, {"function_score": {"query": summed, "min_score": wanted.min_support}}]


def unsupported(wanted: EdgeFilter) -> Plain:
    return (
        {"bool": {"must_not": _with_tally(wanted, _SUPPORTING)}}
        if wanted.scoped
        else {"term": {"support": 0}}
    )


def edge_order(wanted: EdgeFilter) -> list[object]:
    if not wanted.scoped:
        return [{"support": "desc"}, {"score": "desc"}, "id"]
    within = {"order": "desc", "nested": {"path": "tallies", "filter": all_of(*scope(wanted, "tallies."))}}
    return [{"tallies.support": within | {"mode": "sum"}}, {"tallies.rank": within | {"mode": "max"}}, "id"]


def _with_tally(wanted: EdgeFilter, *more: Plain) -> Plain:
    query = all_of(*scope(wanted, "tallies."), *more)
    return {"nested": {"path": "tallies", "score_mode": "none", "query": query}}
