"""Questions in users' words, answered over any index."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from minerai.errors import UsageError
from minerai.graph.edges import add_up
from minerai.graph.index import EdgeFilter, Index
from minerai.graph.names import Meanings, meanings_of
from minerai.graph.words import phrases_of
from minerai.records import EntityType, Source, check_choice
from minerai.relations import PREDICATES, TASKS
from minerai.results import MAX_NAME_LENGTH, Answer, Edge, SearchAnswer


@dataclass(frozen=True)
class Question:
    entity: str | None = None
    subject: str | None = None
    predicate: str | Sequence[str] | None = None
    object: str | None = None
    entity_type: EntityType | None = None
    years: tuple[int | None, int | None] = (None, None)
    source: Source | None = None
    min_score: float = 0
    min_support: int = 0
    limit: int | None = None
    evidence: int = 0

    def __post_init__(self) -> None:
        check_choice("entity type", self.entity_type, EntityType)
        check_choice("source", self.source, Source)
        if not 0 <= self.min_score <= 1:
            raise UsageError(
                f"A score lies between 0 and 1, so a minimum of {self.min_score} makes no sense."
            )
        if not all(0 <= number < 2**31 for number in (self.min_support, self.limit or 0, self.evidence)):
            raise UsageError(
                "The minimum support, the limit and the evidence count must be from 0 to 2 billion."
            )
        if not 0 <= (self.years[0] or 0) <= (self.years[1] or 9999) <= 9999:
            raise UsageError("Years have at most four digits, and the first may not be after the last.")
        if any(len(name) > MAX_NAME_LENGTH for name in self.names):
            raise UsageError(f"A name may have at most {MAX_NAME_LENGTH} characters.")

    @property
    def names(self) -> list[str]:
        return [name for name in (self.entity, self.subject, self.object) if name is not None]

    def filter(self, meanings: Meanings) -> EdgeFilter:
        def ids(name: str | None) -> list[str] | None:
            return None if name is None else [node.id for node in meanings["matched"].get(name, [])]

        return EdgeFilter(
            subjects=ids(self.subject),
            objects=ids(self.object),
            entities=ids(self.entity),
            predicates=_predicates(self.predicate),
            entity_type=self.entity_type,
            source=self.source,
            first_year=self.years[0],
            last_year=self.years[1],
            min_score=self.min_score,
            min_support=self.min_support,
        )


def answer(index: Index, question: Question) -> Answer:
    meanings = meanings_of(index, question.names)
    wanted = question.filter(meanings)
    total, unsupported = index.count_edges(wanted)
    return Answer(
        edges=with_evidence(index, best_edges(index, wanted, question.limit), wanted, question.evidence),
        total=total,
        unsupported=unsupported if wanted.min_support == 1 else 0,
        **meanings,
    )


def search(index: Index, words: str, question: Question) -> SearchAnswer:
    if len(words) > MAX_NAME_LENGTH or not (phrases := phrases_of(words)):
        raise UsageError(f"Search for at least one word or number, in at most {MAX_NAME_LENGTH} characters.")
    meanings = meanings_of(index, question.names)
    total, statements = index.search(phrases, question.filter(meanings), question.limit)
    return SearchAnswer(statements=statements, total=total, **meanings)


def best_edges(index: Index, wanted: EdgeFilter, limit: int | None) -> list[Edge]:
    """With their counts, score and tallies taken over the wanted source and years."""

    def narrowed(edge: Edge) -> Edge:
        tallies = list(filter(wanted.covers, edge.tallies))
        return edge.model_copy(update={**add_up([vars(tally) for tally in tallies]), "tallies": tallies})

    edges = index.edges(wanted, limit)
    return list(map(narrowed, edges)) if wanted.scoped else edges


def with_evidence(index: Index, edges: list[Edge], wanted: EdgeFilter, limit: int) -> list[Edge]:
    if not limit:
        return edges
    found = zip(edges, index.evidence(edges, wanted, limit), strict=True)
    return [edge.model_copy(update={"evidence": evidence}) for edge, evidence in found]


def _predicates(words: str | Sequence[str] | None) -> set[str] | None:
    if not words:
        return None
    chosen: set[str] = set()
    for word in [words] if isinstance(words, str) else words:
        spelt = re.sub(r"[\s-]+", "_", word.strip().lower())
        found = {
            relation.predicate
            for task in TASKS.values()
            for relation in task.classes
            if spelt in (relation.predicate, relation.label.lower())
        }
        if not found:
            raise UsageError(f"Unknown predicate {word!r}. Choose from: {', '.join(PREDICATES)}.")
        chosen |= found
    return chosen
