"""A concept is a node with its names. It is in the graph while some document mentions it."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from operator import itemgetter
from typing import Any, NamedTuple

import orjson

from minerai.identity import name_key, node_id
from minerai.results import MAX_NAME_LENGTH, Plain

SHORT_NAME = 5
"""One slip may leave a name of this length without any trigram of the right one."""
_TRIGRAMS = 64

Synonyms = Callable[[str], Iterable[str]]
"""From a concept's id to the lexicon's names for it."""

PackedNode = tuple[str, str, str, bool]
"""Id, name, type, and whether the id is a concept's."""


class Concept(NamedTuple):
    node: Plain
    names: dict[str, str]
    """Its own and the lexicon's, by key."""
    uses: dict[str, int]
    """For each key, the number of documents that call it so."""

    @property
    def keys(self) -> list[str]:
        return sorted({*self.names, *self.uses})

    @property
    def popularity(self) -> int:
        return sum(self.uses.values())


_naming = itemgetter("text", "type", "concept_id", "name")


def pack_node(mention: Mapping[str, Any]) -> PackedNode:
    return _spelt(_naming(mention))[0]


@lru_cache(maxsize=1 << 16)
def _spelt(naming: tuple[Any, ...]) -> tuple[PackedNode, str, str]:
    """The node, the key and the spelling."""
    text, type_, concept_id, name = naming
    id_, key = node_id({"text": text, "type": type_, "concept_id": concept_id}), name_key(text)
    node = id_, (name or text)[:MAX_NAME_LENGTH], type_, bool(concept_id)
    return node, key, orjson.dumps((*node, key)).decode()


def unpack_node(id_: str, name: str, type_: str, linked: bool) -> Plain:
    return {"id": id_, "concept_id": id_ if linked else None, "name": name, "type": type_}


def spellings_of(mentions: Iterable[Mapping[str, Any]]) -> list[str]:
    """One term for each node and key in a document. An index counts the documents that have each term."""
    spelt = map(_spelt, dict.fromkeys(map(_naming, mentions)))
    return list({(node[0], key): spelling for node, key, spelling in spelt}.values())


def node_spelt(spelling: str) -> str:
    return str(orjson.loads(spelling)[0])


def build_concept(spellings: Mapping[str, int], synonyms: Synonyms) -> Concept:
    """From all of one node's spellings, each with its number of documents. The commonest names it."""
    uses: dict[str, int] = {}
    nodes: dict[tuple[Any, ...], int] = {}
    for spelling, documents in sorted(spellings.items()):
        *packed, key = orjson.loads(spelling)
        uses[key] = uses.get(key, 0) + documents
        nodes[tuple(packed)] = nodes.get(tuple(packed), 0) + documents
    node = unpack_node(*max(nodes, key=nodes.__getitem__))
    names = (*(synonyms(node["id"]) if node["concept_id"] else ()), node["name"])
    return Concept(node, {name_key(name): name for name in names}, uses)


def trigrams(key: str) -> list[str]:
    return list(dict.fromkeys(key[start : start + 3] for start in range(len(key) - 2)))[:_TRIGRAMS]
