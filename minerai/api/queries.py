"""Reading a knowledge graph."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import orjson

from minerai.graph.address import Choice, IndexAddress
from minerai.graph.index import Index, Records
from minerai.graph.paths import find_paths
from minerai.graph.query import Question, answer, search
from minerai.mining.annotation import mentions_of
from minerai.places import reporting_s3_faults
from minerai.records import EntityType, Source, check_choice
from minerai.results import Answer, Document, Edge, Mention, PathAnswer, SearchAnswer, Statement, Status
from minerai.settings import Settings
from minerai.store.folder import StoreFolder


class GraphReader:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._folder = StoreFolder.at(settings.store)

    def query(
        self,
        entity: str | None = None,
        *,
        subject: str | None = None,
        predicate: str | Sequence[str] | None = None,
        object: str | None = None,
        entity_type: EntityType | None = None,
        years: tuple[int | None, int | None] = (None, None),
        source: Source | None = None,
        min_score: float = 0,
        min_support: int = 1,
        limit: int | None = 20,
        evidence: int = 3,
    ) -> Answer:
        """Edges, best supported first, each with up to `evidence` sentences.

        `entity` (at either end), `subject` and `object` are names, synonyms or ids. `years` is inclusive.
        """
        question = _question(locals())
        with self._reading() as index:
            return answer(index, question)

    def search(
        self,
        words: str,
        *,
        entity: str | None = None,
        subject: str | None = None,
        predicate: str | Sequence[str] | None = None,
        object: str | None = None,
        entity_type: EntityType | None = None,
        years: tuple[int | None, int | None] = (None, None),
        source: Source | None = None,
        min_score: float = 0,
        limit: int | None = 20,
    ) -> SearchAnswer:
        """Statements whose sentence has all these words and "quoted phrases", asserted and surest first."""
        question = _question(locals())
        with self._reading() as index:
            return search(index, words, question)

    def paths(
        self,
        start: str,
        end: str,
        *,
        predicate: str | Sequence[str] | None = None,
        entity_type: EntityType | None = None,
        years: tuple[int | None, int | None] = (None, None),
        source: Source | None = None,
        min_score: float = 0,
        min_support: int = 1,
        limit: int | None = 10,
        evidence: int = 1,
    ) -> PathAnswer:
        """The edges between two entities, then the pairs of edges through a third, by their weaker hop.

        The filters hold for each hop, and `entity_type` is that of the entity in the middle.
        """
        question = _question(locals() | {"subject": start, "object": end})
        with self._reading() as index:
            return find_paths(index, question)

    def status(self) -> Status:
        from minerai.store.ledger import Ledger
        from minerai.store.tables import Tables

        with self._reading() as index:
            tables = Tables(self._folder)
            rejects = Ledger(tables.files).rejects(index.refusals())
            return Status(
                documents=index.count("documents"),
                mentions=index.count("mentions"),
                statements=index.count("statements"),
                edges=index.count("edges"),
                rejected=len(rejects),
                rejects=rejects,
                up_to_date=index.versions() == tables.versions and index.all_mined(),
            )

    def export(self, what: Records, source: Source | None = None) -> Iterator[str]:
        """The current records as lines of JSON, in a stable order."""
        check_choice("kind of record", what, Records)
        check_choice("source", source, Source)
        with self._reading() as index:
            if what == "mentions":
                for document, found in index.mentions(source):
                    yield from (orjson.dumps(mention).decode() for mention in mentions_of(document, found))
            else:
                yield from index.scan(what, source)

    def documents(self, source: Source | None = None) -> Iterator[Document]:
        return map(Document.model_validate_json, self.export("documents", source))

    def mentions(self, source: Source | None = None) -> Iterator[Mention]:
        return map(Mention.model_validate_json, self.export("mentions", source))

    def statements(self, source: Source | None = None) -> Iterator[Statement]:
        return map(Statement.model_validate_json, self.export("statements", source))

    def edges(self, source: Source | None = None) -> Iterator[Edge]:
        return map(Edge.model_validate_json, self.export("edges", source))

    @contextmanager
    def _reading(self) -> Iterator[Index]:
        with reporting_s3_faults():
            store_id = self._folder.id  # First, since it fails if there is no store.
            with Choice.of(self._folder.path, self._settings).address(store_id).open() as index:
                yield index

    def _adopt_index(self, *, rebuild: bool = False) -> IndexAddress:
        """For a writer, before any other work: fail unless the index can be used, and remember it."""
        choice = Choice.of(self._folder.path, self._settings)
        address = choice.address(self._folder.id)
        address.claim(rebuild=rebuild)
        choice.remember()
        return address


def _question(arguments: dict[str, Any]) -> Question:
    return Question(**{name: one for name, one in arguments.items() if name in Question.__dataclass_fields__})
