"""An edge is all the statements with one subject, predicate and object. It is always computed afresh."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import orjson

from minerai.graph.concepts import PackedNode, pack_node, unpack_node
from minerai.identity import content_id
from minerai.relations import SYMMETRIC_PREDICATES, TASKS
from minerai.results import Plain

_BIOLINK = {relation.predicate: relation.biolink for task in TASKS.values() for relation in task.classes}


class Standing(IntEnum):
    """What a statement does for its edge, best first."""

    SUPPORT = 0
    SPECULATIVE = 1
    NEGATED = 2
    RETRACTED = 3


_COUNTS = ("support", "negated", "speculative", "retracted")
_COUNT_OF = [kind.name.lower() for kind in Standing]


class Link(NamedTuple):
    edge: str
    subject: PackedNode
    predicate: str
    object: PackedNode

    def claim(self, source: str, year: int | None, standing: int) -> str:
        """All that an edge needs to know of a statement but its score, as one term.

        An index counts the documents that make each claim, so that no statement is ever read back.
        """
        return orjson.dumps((*self, source, year, standing)).decode()


def standing(statement: Mapping[str, Any]) -> Standing:
    if statement["retracted"]:
        return Standing.RETRACTED
    if statement["negated"]:
        return Standing.NEGATED
    return Standing.SPECULATIVE if statement["speculative"] else Standing.SUPPORT


def link_of(statement: Mapping[str, Any]) -> Link:
    subject, object_ = pack_node(statement["subject"]), pack_node(statement["object"])
    predicate = statement["predicate"]
    if predicate in SYMMETRIC_PREDICATES and object_ < subject:
        subject, object_ = object_, subject
    return Link(content_id(subject[0], predicate, object_[0]), subject, predicate, object_)


def build_edges(claims: Iterable[tuple[str, int, float]]) -> Iterator[Plain]:
    """From all claims of some edges, in any order, each with its number of documents and highest score."""
    by_edge = defaultdict(list)
    for claim, documents, score in sorted(claims):
        edge, *rest = orjson.loads(claim)
        by_edge[edge].append((*rest, documents, score))
    return (_build_edge(*item) for item in by_edge.items())


def add_up(tallies: Sequence[Mapping[str, Any]]) -> Plain:
    """A document has one source and one year, so no two tallies count the same one."""
    score = max([(tally["support"] > 0, tally["score"]) for tally in tallies])[1]
    return {**{name: sum([tally[name] for tally in tallies]) for name in _COUNTS}, "score": score}


def _build_edge(id_: str, claims: Sequence[tuple[Any, ...]]) -> Plain:
    tallies: dict[tuple[str, int], Plain] = {}
    # Unlinked ends are spelt in several ways. The edge shows the commonest.
    spelt: dict[tuple[Any, ...], int] = {}
    for subject, predicate, object_, source, year, kind, documents, score in claims:
        link = (tuple(subject), predicate, tuple(object_))
        spelt[link] = spelt.get(link, 0) + documents
        if not (tally := tallies.get((source, year or 0))):
            tally = {**dict.fromkeys(_COUNTS, 0), "score": score, "source": source, "year": year}
            tallies[source, year or 0] = tally
        if (kind == Standing.SUPPORT, score) > (tally["support"] > 0, tally["score"]):
            tally["score"] = score
        tally[_COUNT_OF[kind]] += documents
    subject, predicate, object_ = max(spelt, key=spelt.__getitem__)
    ordered = [tallies[key] for key in sorted(tallies)]
    return {
        "id": id_,
        "subject": unpack_node(*subject),
        "predicate": predicate,
        "object": unpack_node(*object_),
        "biolink": _BIOLINK[predicate],
        **add_up(ordered),
        "tallies": ordered,
    }
