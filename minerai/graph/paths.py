"""Paths of one or two edges between two entities, over any index."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from minerai.errors import UsageError
from minerai.graph.index import EdgeFilter, Index
from minerai.graph.names import meanings_of
from minerai.graph.query import Question, best_edges, with_evidence
from minerai.results import Edge, EdgePath, Node, PathAnswer

_FIRST_LOOK = 100
_MIDDLES_AT_ONCE = 10_000

_Hops = tuple[Edge, ...]


def find_paths(index: Index, question: Question) -> PathAnswer:
    """From the question's subject to its object, along edges of either direction."""
    meanings = meanings_of(index, question.names)
    asked = question.filter(meanings)
    starts, ends = set(asked.subjects or ()), set(asked.objects or ())
    if shared := starts & ends:
        raise UsageError(f"Both names mean {min(shared)}. Name two different entities.")
    wanted = replace(asked, subjects=None, objects=None)
    # One more than is asked for tells whether there are more.
    limit = question.limit + 1 if question.limit else None
    direct = best_edges(index, replace(wanted, entities=starts, others=ends, entity_type=None), limit)
    found: list[_Hops] = [(edge,) for edge in direct]
    if len(found) != limit:
        found += _two_hops(index, wanted, starts, ends, limit and limit - len(found))
    shown = found[: question.limit or None]
    edges = list({edge.id: edge for hops in shown for edge in hops}.values())
    evidenced = {edge.id: edge for edge in with_evidence(index, edges, wanted, question.evidence)}
    paths = [
        EdgePath(
            via=_beyond(hops[0], starts) if len(hops) > 1 else None,
            support=min(edge.support for edge in hops),
            score=min(edge.score for edge in hops),
            hops=[evidenced[edge.id] for edge in hops],
        )
        for hops in shown
    ]
    return PathAnswer(paths=paths, more=len(found) > len(shown), **meanings)


def _two_hops(
    index: Index, wanted: EdgeFilter, starts: set[str], ends: set[str], limit: int | None
) -> list[_Hops]:
    """Ranked by the weaker hop, then by the other.

    No path outranks either of its edges. So once enough paths outrank the last of one end's best edges,
    the rest of a hub's edges need not be read.
    """
    near, far = sorted(
        (starts, ends), key=lambda ids: index.count_edges(replace(wanted, entities=ids)).wanted
    )
    look = limit and max(_FIRST_LOOK, limit)
    while True:
        edges = best_edges(index, replace(wanted, entities=near), look)
        pairs = sorted(_continued(index, wanted, edges, near, far), key=_path_rank)[:limit]
        if (
            not look
            or len(edges) < look
            or (len(pairs) == limit and _path_rank(pairs[-1])[0] <= _rank(edges[-1]))
        ):
            return pairs if near is starts else [pair[::-1] for pair in pairs]
        look *= 4


def _continued(
    index: Index, wanted: EdgeFilter, edges: list[Edge], near: set[str], far: set[str]
) -> list[_Hops]:
    """Each of these edges from `near`, with each edge that goes on from it to `far`."""
    leading_to = defaultdict(list)
    for edge in edges:
        leading_to[_beyond(edge, near).id].append(edge)
    middles = sorted(leading_to.keys() - near - far)
    pairs: list[_Hops] = []
    for start in range(0, len(middles), _MIDDLES_AT_ONCE):
        onward = replace(wanted, entities=far, others=middles[start : start + _MIDDLES_AT_ONCE])
        for second in best_edges(index, onward, None):
            pairs += [(first, second) for first in leading_to[_beyond(second, far).id]]
    return pairs


def _beyond(edge: Edge, ids: Collection[str]) -> Node:
    return edge.object if edge.subject.id in ids else edge.subject


def _rank(edge: Edge) -> tuple[int, float, str]:
    return -edge.support, -edge.score, edge.id


def _path_rank(hops: _Hops) -> list[tuple[int, float, str]]:
    return sorted(map(_rank, hops), reverse=True)
