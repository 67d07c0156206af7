"""Lists of work, kept in files so that a coordinator needs only their lengths."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from minerai.places import Place
from minerai.store.parts import Location, open_part

_ROW_GROUP = 4096


class Item(NamedTuple):
    id: str
    document: Location | None
    """None once it is deleted."""
    result: Location | None
    withdrawn: bool


class Shard(NamedTuple):
    """A run of rows in a plan's file."""

    file: str
    start: int
    size: int

    def rows(self) -> pa.Table:
        groups = range(self.start // _ROW_GROUP, (self.start + self.size - 1) // _ROW_GROUP + 1)
        with open_part(self.file) as file:
            return file.read_row_groups(groups, use_threads=False).slice(self.start % _ROW_GROUP, self.size)

    def items(self) -> list[Item]:
        return [
            Item(
                row["id"],
                row["part"] and Location(row["part"], row["row"]),
                row["result_part"] and Location(row["result_part"], row["result_row"]),
                bool(row.get("withdrawn")),
            )
            for row in self.rows().to_pylist()
        ]


@dataclass(frozen=True)
class Plan:
    files: Sequence[Shard]

    def __len__(self) -> int:
        return sum(file.size for file in self.files)

    def shards(self, size: Callable[[int], int]) -> Iterator[Shard]:
        """`size` is given the number of items left."""
        left = len(self)
        for file, start, length in self.files:
            while length:
                taken = min(size(left), length)
                yield Shard(file, start, taken)
                start, length, left = start + taken, length - taken, left - taken

    def first(self, count: int) -> "Plan":
        files = []
        for file in self.files:
            files.append(file._replace(size=min(file.size, count)))
            count -= files[-1].size
        return Plan(files)


def write_plan(folder: Place, rows: pa.Table) -> Shard:
    if not len(rows):
        return Shard("", 0, 0)
    path = folder / f"{uuid.uuid4()}.plan"
    with path.open("wb") as file:
        pq.write_table(rows, file, row_group_size=_ROW_GROUP, write_statistics=False)
    return Shard(str(path), 0, len(rows))
