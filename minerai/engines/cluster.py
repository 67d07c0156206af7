"""The cluster engine: Ray mines, and Spark does the rest."""

import uuid
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from minerai.engines.engine import Result, Task
from minerai.engines.mining import Mined, MiningJob
from minerai.engines.ray_data import Ray
from minerai.places import Place, copy_to
from minerai.records import Stage
from minerai.settings import Settings
from minerai.store.folder import StoreFolder
from minerai.store.plans import Plan

if TYPE_CHECKING:
    from minerai.engines.spark import Spark


class ClusterEngine:
    """It asks only for what these stages use: mining alone needs no Java, and the others no Ray."""

    def __init__(self, settings: Settings, folder: StoreFolder, stages: Collection[Stage]) -> None:
        self._folder = folder
        self._spark: Spark | None = None
        if set(stages) - {"mine"}:
            from minerai.engines import spark

            self._spark = spark.Spark(settings.spark_master, folder.path, settings.cluster_wait)
        self._ray = Ray(settings, folder.path) if "mine" in stages else None

    def map(
        self, work: Callable[[Task], Result], tasks: Sequence[Task], *, light: bool = False
    ) -> Iterator[Result]:
        system = self._spark or self._ray
        assert system
        return system.map(work, tasks)

    def mine(self, job: MiningJob, plan: Plan) -> Generator[Mined]:
        assert self._ray
        # Neither system holds its machines while the other works.
        if self._spark:
            self._spark.close()
        try:
            yield from self._ray.mine(job, plan)
        finally:
            self._ray.close()

    def share(self, path: Path) -> Place:
        copy_to(path, shared := self._folder.staging / uuid.uuid4().hex)
        return shared

    def close(self) -> None:
        for system in (self._spark, self._ray):
            if system:
                system.close()
