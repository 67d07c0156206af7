"""What an index must do. It is a projection of the store, and can always be rebuilt from it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

from minerai.graph.concepts import Concept, Synonyms
from minerai.graph.entries import Batch
from minerai.results import Edge, Plain, Statement, Tally

Records = Literal["documents", "mentions", "statements", "edges"]
Stored = Literal["documents", "statements", "edges"]

REBUILD = "Rebuild it with `minerai index --rebuild`."
SIMILAR_CONCEPTS = 300


@dataclass(frozen=True)
class EdgeFilter:
    """Node ids, where None means any. A symmetric edge matches from either end."""

    subjects: Collection[str] | None = None
    objects: Collection[str] | None = None
    entities: Collection[str] | None = None
    others: Collection[str] | None = None
    """At the end opposite one of `entities`."""
    predicates: Collection[str] | None = None
    entity_type: str | None = None
    """Of the other end, if `entities` is given; otherwise of either end."""
    source: str | None = None
    first_year: int | None = None
    last_year: int | None = None
    min_score: float = 0
    min_support: int = 0

    @property
    def scoped(self) -> bool:
        """Whether only some of an edge's tallies count."""
        return (self.source, self.first_year, self.last_year) != (None, None, None)

    def covers(self, tally: Tally) -> bool:
        if self.source not in (None, tally.source):
            return False
        if self.first_year is self.last_year is None:
            return True
        last = 9999 if self.last_year is None else self.last_year
        return tally.year is not None and (self.first_year or 0) <= tally.year <= last


class EdgeCount(NamedTuple):
    wanted: int
    unsupported: int
    """Those that would be wanted, were a support of 0 enough."""


class Index(Protocol):
    def versions(self) -> dict[str, int]:
        """Of the store's tables, as last applied in full."""

    def count(self, what: Records) -> int: ...

    def all_mined(self) -> bool: ...

    def refusals(self) -> list[tuple[str, str, str]]:
        """Each document that could not be mined: its file's key, its id and the cause."""

    def scan(self, what: Stored, source: str | None) -> Iterator[str]:
        """Every record as JSON, in an order that depends on the records alone."""

    def mentions(self, source: str | None) -> Iterator[tuple[Plain, Any]]:
        """Each document in that order, with its mentions as the store has them."""

    def concepts(self, ids: Sequence[str], key: str) -> list[Concept]:
        """Those with one of these ids, and those that the lexicon or a document calls by this key."""

    def similar_concepts(self, key: str) -> list[Concept]:
        """The `SIMILAR_CONCEPTS` whose keys share most trigrams with this one, the most mentioned first.

        For a short key, also all that have a key with its initial, at most one character longer.
        """

    def count_edges(self, wanted: EdgeFilter) -> EdgeCount: ...

    def edges(self, wanted: EdgeFilter, limit: int | None) -> list[Edge]:
        """Whole edges, chosen and ranked by their support and score within the wanted source and years."""

    def evidence(self, edges: Sequence[Edge], wanted: EdgeFilter, limit: int) -> list[list[Statement]]:
        """For each edge, each document's best statement, supporting ones first."""

    def search(
        self, phrases: Sequence[str], wanted: EdgeFilter, limit: int | None
    ) -> tuple[int, list[Statement]]:
        """How many statements have every phrase in their sentence, and the best, ranked as evidence is."""


Share = Callable[[Synonyms], Any]
"""Recomputes some stale edges and concepts. It can be pickled."""


class Writer(Protocol):
    """One update, in the order of these methods. Any step may be repeated, and the update abandoned."""

    remote: ClassVar[bool]
    """Whether it can be pickled, for processes on other machines to `replace` at the same time."""

    def replace(self, batch: Batch) -> None:
        """The edges and concepts of these documents, old and new, are stale from now on."""

    def stale_shares(self) -> Sequence[Share]:
        """Of all that is stale, including what an abandoned update left."""

    def keep(self, recomputed: Any) -> None:
        """What one share returned."""

    def finish(self, versions: Mapping[str, int]) -> None: ...
