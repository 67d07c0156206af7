"""Where an index is, in a form that can be sent to a worker."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from minerai.graph.index import Index
from minerai.graph.sqlite import open_index, remove_index


@dataclass(frozen=True)
class IndexAddress:
    path: Path

    def open(self, *, write: bool = False) -> AbstractContextManager[Index]:
        return open_index(self.path, write=write)

    def remove(self) -> None:
        remove_index(self.path)
