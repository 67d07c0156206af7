"""From the names that users type to the nodes that they mean."""

from collections.abc import Iterable
from typing import TypedDict

from minerai.graph.index import Index
from minerai.identity import name_key
from minerai.results import Node

_SUGGESTIONS = 5
# A name means each concept that it is used for at least this often, relative to its commonest use.
_MIN_SHARE_OF_USES = 0.2


class Meanings(TypedDict):
    matched: dict[str, list[Node]]
    suggestions: dict[str, list[str]]


def meanings_of(index: Index, names: Iterable[str]) -> Meanings:
    nodes = {name: _nodes_named(index, name) for name in names}
    return Meanings(
        matched={name: found for name, found in nodes.items() if found},
        suggestions={name: _suggestions(index, name) for name, found in nodes.items() if not found},
    )


def _nodes_named(index: Index, name: str) -> list[Node]:
    """An id; else a preferred name, or what documents use the name for; else a synonym."""
    name = name.strip().encode(errors="replace").decode()
    ids, key = (name, name.upper(), f"MESH:{name.upper()}"), name_key(name)
    concepts = {one.node["id"]: one for one in index.concepts(ids, key)}
    for id_ in ids:
        if id_ in concepts:
            return [Node(**concepts[id_].node)]
    if not key:
        return []
    often = _MIN_SHARE_OF_USES * max((one.uses.get(key, 0) for one in concepts.values()), default=0)
    meant = {
        id_
        for id_, (node, _, uses) in concepts.items()
        if name_key(node["name"]) == key or (key in uses and (not node["concept_id"] or uses[key] >= often))
    }
    if not any(concepts[id_].node["concept_id"] for id_ in meant):
        meant |= {id_ for id_, one in concepts.items() if key in one.names}
    nodes = (Node(**concepts[id_].node) for id_ in meant)
    return sorted(nodes, key=lambda node: (not node.concept_id, node.id))


def _suggestions(index: Index, name: str) -> list[str]:
    from rapidfuzz import fuzz

    if not (key := name_key(name)):
        return []
    similar = dict(
        sorted(named for concept in index.similar_concepts(key) for named in concept.names.items())
    )
    # A name that begins with what was typed is likely what was meant, however long it is.
    scores = {other: max(fuzz.ratio(key, other), 75 * other.startswith(key)) for other in similar}
    nearest = sorted(
        (other for other in similar if scores[other] >= 65),
        key=lambda other: (-scores[other], len(other), other),
    )
    return [similar[other] for other in nearest[:_SUGGESTIONS]]
