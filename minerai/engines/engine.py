"""What the stages ask of an engine. A stage knows nothing of where it runs."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from tqdm import tqdm

from minerai.places import Place
from minerai.store.folder import StoreFolder
from minerai.store.locks import Lock
from minerai.store.plans import Plan
from minerai.store.tables import Tables

if TYPE_CHECKING:
    from minerai.engines.mining import Mined, MiningJob

ONE_THREAD = {"TOKENIZERS_PARALLELISM": "false", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
"""For workers, whose libraries would each take every core."""

SHARE_THE_FILES = "Put the store and the files on S3, or on a volume with the same path on every machine."

Task = TypeVar("Task")
Result = TypeVar("Result")


class Engine(Protocol):
    def map(
        self, work: Callable[[Task], Result], tasks: Sequence[Task], *, light: bool = False
    ) -> Iterator[Result]:
        """Results as they come. A task may run twice. `light` work is not worth starting a process for."""

    def mine(self, job: "MiningJob", plan: Plan) -> Generator["Mined"]:
        """Run the job on every item of the plan."""

    def share(self, path: Path) -> Place:
        """Where the engine's workers find this file or folder."""

    def close(self) -> None:
        """Stop the workers. More work would start new ones."""


@dataclass(frozen=True)
class Run:
    """One writer's turn at a store."""

    folder: StoreFolder
    tables: Tables
    lock: Lock
    engine: Engine
    nearby: Engine
    """Workers on this machine, whose results are taken no faster than they are used."""
    progress: bool

    def bar(self, description: str, total: int, unit: str) -> "tqdm[Any]":
        return tqdm(
            desc=description,
            total=total,
            unit=f" {unit}",
            disable=not self.progress,
            mininterval=1,
            delay=0.5,
        )
