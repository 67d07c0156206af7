"""The Parquet files that make up a table. Any process may write and read them; only one commits."""

import os
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from minerai.errors import MineraiError
from minerai.places import Place, to_place

_ROW_GROUP = 256

Row = dict[str, Any]


class Part(NamedTuple):
    path: Place
    rows: int
    size: int


class Location(NamedTuple):
    part: str
    row: int


@contextmanager
def reporting_damage(path: "str | Place", *kinds: type[Exception]) -> Iterator[None]:
    try:
        yield
    except kinds as error:
        cause = str(error).partition("\n")[0]
        raise MineraiError(f"{path} is damaged ({cause}). Restore it, or ingest into a new store.") from error


@contextmanager
def open_part(path: str) -> Iterator[pq.ParquetFile]:
    remote = not isinstance(place := to_place(path), Path)
    with (
        reporting_damage(path, pa.ArrowInvalid, FileNotFoundError if remote else OSError),
        place.open("rb") if remote else pa.OSFile(path) as stream,
    ):
        yield pq.ParquetFile(stream, pre_buffer=remote)


def write_part(folder: Place, schema: pa.Schema, rows: Iterable[Mapping[str, Any]]) -> Part:
    path, count, rows = folder / f"{uuid.uuid4()}.parquet", 0, iter(rows)
    with path.open("wb") as file:
        with pq.ParquetWriter(file, schema, compression="zstd", write_statistics=["run"]) as writer:
            while group := list(islice(rows, _ROW_GROUP)):
                writer.write_table(pa.Table.from_pylist(group, schema))
                count += len(group)
        # A commit must never point at bytes that a power cut could still lose.
        if isinstance(path, Path):
            file.flush()
            os.fsync(file.fileno())
        return Part(path, count, file.tell())


def read_rows(locations: Sequence[Location], schema: pa.Schema) -> list[Row]:
    """The schema's columns of these rows, in this order, reading only the row groups that hold them."""
    wanted = defaultdict(set)
    for part, row in locations:
        wanted[part].add(row)
    found: dict[tuple[str, int], Row] = {}
    for part, rows in wanted.items():
        with open_part(part) as file:
            first = 0
            for group in range(file.num_row_groups):
                end = first + file.metadata.row_group(group).num_rows
                if inside := sorted(rows.intersection(range(first, end))):
                    # Compaction by other tools changes the Arrow types.
                    table = file.read_row_group(group, schema.names, use_threads=False).cast(schema)
                    values = table.take([row - first for row in inside]).to_pylist()
                    found.update(zip(((part, row) for row in inside), values, strict=True))
                first = end
    return [found[location] for location in locations]
