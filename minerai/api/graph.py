"""Filling a knowledge graph."""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from minerai.api.queries import GraphReader
from minerai.errors import UsageError
from minerai.places import Place, local_copy, reporting_s3_faults
from minerai.records import STAGES, EngineName, Precision, Source, Stage, check_choice, user_path
from minerai.results import IngestReport, RemineReport
from minerai.settings import Settings, load_settings
from minerai.store.locks import Lock
from minerai.store.models import chosen_models

if TYPE_CHECKING:
    from minerai.engines.engine import Engine, Run
    from minerai.engines.mining import Models
    from minerai.models.bundle import Bundle

# `remine` indexes after this many texts, so that an ingest never inherits more than that to index.
_REMINE_ROUND = 500_000


class Graph(GraphReader):
    """Options left out come from `MINERAI_*` variables, then `minerai.toml`, then the defaults."""

    def __init__(
        self,
        store: str | Path | None = None,
        *,
        models: str | Path | None = None,
        precision: Precision | None = None,
        workers: int | None = None,
        engine: EngineName | None = None,
        spark_master: str | None = None,
        ray_address: str | None = None,
        gpus_per_actor: float | None = None,
        cluster_wait: float | None = None,
        index: str | None = None,
        index_name: str | None = None,
        index_api_key: str | None = None,
        index_user: str | None = None,
        index_password: str | None = None,
        index_ca_file: str | Path | None = None,
        progress: bool = False,
    ) -> None:
        given = {name: value for name, value in locals().items() if name in Settings.model_fields}
        super().__init__(load_settings(**given))
        self._progress = progress

    @reporting_s3_faults()
    def ingest(
        self,
        *paths: str | Path,
        source: Source = "medline",
        lexicon: str | Path | None = None,
        stages: Stage | Collection[Stage] = STAGES,
    ) -> IngestReport:
        """Read, mine and index files, folders and globs. What is already in the store costs nothing."""
        from minerai.sources.files import find_files

        check_choice("source", source, Source)
        stages = [stages] if isinstance(stages, str) else stages
        for stage in stages:
            check_choice("stage", stage, Stage)
        if "read" in stages and not paths:
            raise UsageError("Name at least one file, folder or glob to ingest.")
        if "read" not in stages:
            if paths:
                raise UsageError("Only the read stage takes files. The others work on what the store holds.")
            self._folder.check()
        return self._update(stages, find_files(paths), source, lexicon)

    def relink(self, lexicon: str | Path) -> IngestReport:
        """Link every stored mention with this lexicon ("default" is the bundle's), and keep using it."""
        return self.ingest(lexicon=lexicon, stages=("mine", "index"))

    @reporting_s3_faults()
    def index(self, *, rebuild: bool = False) -> int:
        """Bring the index up to date with the store, and return how many documents that touched."""
        self._folder.check()
        return self._update(["index"], [], rebuild=rebuild).indexed

    @reporting_s3_faults()
    def outdated(self) -> int:
        """How many documents were mined with other models than this graph's: the work of `remine`."""
        from functools import partial

        from minerai.store.pending import Pending
        from minerai.store.tables import Tables

        self._folder.check()
        pending = Pending.of(Tables(self._folder), self._folder.staging)
        count = partial(pending.count_outdated, self._bundle().manifest.id)
        with closing(self._engine(STAGES)) as engine:
            return sum(engine.map(count, pending.shares, light=True))

    @reporting_s3_faults()
    def remine(self) -> RemineReport:
        """Mine again the texts that other models mined. It pauses for any ingest that starts meanwhile."""
        from minerai.engines.indexing import update_index
        from minerai.engines.mining import mine_outdated

        folder, mined, reused, indexed = self._folder, 0, 0, 0
        folder.check()
        folder.create()
        with folder.lock("remine").held(f"Another process is already mining {folder.path} again."):
            while True:
                # Between turns, other models may have been promoted, and another lexicon adopted.
                with self._run(self._engine(STAGES), folder.writing_in_background()) as run:
                    address, models = self._adopt_index(), self._models(self._bundle())
                    counts = mine_outdated(run, models, _REMINE_ROUND, stop=folder.is_wanted)
                    mined, reused = mined + counts.mined, reused + counts.relinked
                    if folder.is_wanted():
                        continue
                    indexed += update_index(run, address, models.lexicon)
                    if not counts.left:
                        return RemineReport(mined=mined, reused=reused, indexed=indexed)

    def _update(
        self,
        stages: Collection[Stage],
        files: list[Place],
        source: Source = "medline",
        lexicon: str | Path | None = None,
        rebuild: bool = False,
    ) -> IngestReport:
        from minerai.engines.indexing import update_index
        from minerai.engines.mining import MiningCounts, mine_pending
        from minerai.engines.reading import path_text, read_files
        from minerai.linking.lexicon import Lexicon
        from minerai.store.ledger import Ledger

        bundle = self._bundle()
        own_lexicon = user_path(lexicon) if lexicon and lexicon != "default" else None
        if own_lexicon:
            # Fail before the store adopts a file that is no lexicon.
            Lexicon.load(own_lexicon)
        with self._run(self._engine(stages), self._folder.writing()) as run:
            address = self._adopt_index(rebuild=rebuild) if "index" in stages else None
            if lexicon:
                self._folder.keep_lexicon(own_lexicon)
            models = self._models(bundle)
            files_read = read_files(run, files, source) if files else 0
            counts = mine_pending(run, models) if "mine" in stages else MiningCounts()
            indexed = update_index(run, address, models.lexicon, rebuild=rebuild) if address else 0
            refusals = []
            if address and files:
                with address.open() as index:
                    refusals = index.refusals()
            return IngestReport(
                files=len(files),
                files_read=files_read,
                mined=counts.mined,
                relinked=counts.relinked,
                indexed=indexed,
                rejects=Ledger(run.tables.files).rejects(refusals, map(path_text, files)) if files else [],
            )

    @contextmanager
    def _run(self, engine: "Engine", turn: AbstractContextManager[Lock]) -> Iterator["Run"]:
        from minerai.engines.engine import Run
        from minerai.engines.local import LocalEngine
        from minerai.store.tables import Tables

        nearby = engine if isinstance(engine, LocalEngine) else LocalEngine(None)
        with turn as lock, closing(engine), closing(nearby):
            yield Run(self._folder, Tables(self._folder), lock, engine, nearby, self._progress)

    def _engine(self, stages: Collection[Stage]) -> "Engine":
        if self._settings.engine == "local":
            from minerai.engines.local import LocalEngine

            return LocalEngine(self._settings.workers)
        from minerai.engines.cluster import ClusterEngine

        return ClusterEngine(self._settings, self._folder, stages)

    def _bundle(self) -> "Bundle":
        from minerai.models.bundle import Bundle

        return Bundle.open(chosen_models(self._folder, self._settings.models))

    def _models(self, bundle: "Bundle") -> "Models":
        from minerai.engines.mining import Models

        lexicon = local_copy(self._folder.lexicon) if self._folder.lexicon.exists() else bundle.lexicon
        return Models(bundle, lexicon, self._settings.precision)
