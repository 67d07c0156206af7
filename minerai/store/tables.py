"""The store's Delta Lake tables, to which rows are only ever added."""

import json
import os
import time
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from deltalake import CommitProperties, DeltaTable, Transaction
from deltalake.exceptions import CommitFailedError, DeltaError
from deltalake.transaction import AddAction, RemoveAction

from minerai.errors import MineraiError
from minerai.places import Place, move
from minerai.store import schemas
from minerai.store.folder import StoreFolder
from minerai.store.parts import Part, open_part, reporting_damage

ROWS_AT_ONCE = 1_000_000
_PARTS_AT_ONCE = 10
_MARK = " mark"


@dataclass(frozen=True)
class Snapshot:
    """A table at one version. Any process can read it, without Delta's log."""

    schema: pa.Schema
    parts: list[str]
    rows: int

    def scan(self, columns: Sequence[str], keep: Callable[[pa.Table], pa.Array] | None = None) -> pa.Table:
        """These columns, and each row's location as `part` (an index of `parts`) and `row`."""
        schema = pa.schema(
            [*(self.schema.field(name) for name in columns), ("part", pa.int32()), ("row", pa.int32())]
        )
        kept, held, count = [schema.empty_table()], [], 0
        for number, table in enumerate(self._read_each(columns)):
            rows = np.arange(len(table), dtype=np.int32)
            held.append(pa.table([*table.columns, np.full_like(rows, number), rows], schema=schema))
            if (count := count + len(table)) >= ROWS_AT_ONCE or number == len(self.parts) - 1:
                table, held, count = pa.concat_tables(held), [], 0
                kept.append(table.filter(keep(table)) if keep else table)
        return pa.concat_tables(kept).combine_chunks()

    def _read_each(self, columns: Sequence[str]) -> Iterator[pa.Table]:
        def read(path: str) -> pa.Table:
            with open_part(path) as file:
                return file.read(columns, use_threads=False)

        # On S3, nearly all of a small file's time is waiting.
        with ThreadPoolExecutor(_PARTS_AT_ONCE) as pool:
            for start in range(0, len(self.parts), _PARTS_AT_ONCE):
                yield from pool.map(read, self.parts[start : start + _PARTS_AT_ONCE])


class Table:
    """A table that has had no commit yet is empty, at version 0."""

    def __init__(self, path: Place, schema: pa.Schema) -> None:
        self.path, self.schema = path, schema
        self._uri = path if isinstance(path, Path) else str(path)
        # deltalake wants a second setting before it follows an endpoint that the user gave as http.
        plain = not isinstance(path, Path) and os.environ.get("AWS_ENDPOINT_URL", "").startswith("http:")
        self._options = {"allow_http": "true"} if plain else None
        self._delta = None
        if any((path / "_delta_log").glob("*.json")):
            with reporting_damage(path, DeltaError):
                self._delta = DeltaTable(self._uri, storage_options=self._options)

    @property
    def identity(self) -> str:
        """Differs for a table that was removed and made again."""
        return str(self._delta.metadata().id) if self._delta else ""

    @property
    def version(self) -> int:
        return self._delta.version() if self._delta else 0

    @property
    def next_run(self) -> int:
        """The `run` of rows written from now on: above every earlier row's, and above `version`."""
        return self.version + 1

    def mark(self, version: int) -> int | None:
        """Tells a commit from a copy's of the same number. None once Delta has dropped it from its log."""
        try:
            return zlib.crc32((self.path / "_delta_log" / f"{version:020}.json").read_bytes())
        except FileNotFoundError:
            return None

    def commit(self, *parts: Part) -> None:
        if not (filled := [part for part in parts if part.rows]):
            return
        self._delta = self._delta or DeltaTable.create(
            self._uri, self.schema, mode="ignore", storage_options=self._options
        )
        added: list[AddAction | RemoveAction] = []
        for path, rows, size in filled:
            move(path, self.path / path.name)
            statistics = json.dumps({"numRecords": rows})
            added.append(AddAction(path.name, size, {}, int(time.time() * 1000), True, statistics))
        # All writers share one application id, so the second of two that did the same work conflicts.
        properties = CommitProperties(app_transactions=[Transaction("minerai", self.next_run)])
        try:
            self._delta.create_write_transaction(
                added, "append", self._delta.schema(), commit_properties=properties
            )
        except CommitFailedError as error:
            raise MineraiError(f"{self.path}: another writer got in first. Run the command again.") from error
        self._delta.update_incremental()

    def snapshot(self) -> Snapshot:
        if not self._delta:
            return Snapshot(self.schema, [], 0)
        with reporting_damage(self.path, DeltaError):
            actions = pa.table(self._delta.get_add_actions())
        parts = sorted(f"{self.path}/{name}" for name in actions["path"].to_pylist())
        return Snapshot(self.schema, parts, sum(actions["num_records"].to_pylist()))


class Tables:
    def __init__(self, folder: StoreFolder) -> None:
        self.files = Table(folder.path / "files", schemas.FILES)
        self.documents = Table(folder.path / "documents", schemas.DOCUMENTS)
        self.results = Table(folder.path / "results", schemas.RESULTS)

    @property
    def versions(self) -> dict[str, int]:
        """Of the tables that the graph is made from, by identity, with a mark of each one's last commit."""
        versions = {}
        for table in (self.documents, self.results):
            if table.version:
                versions[table.identity] = table.version
                versions[table.identity + _MARK] = table.mark(table.version) or 0
        return versions

    def grew_from(self, versions: Mapping[str, int]) -> bool:
        """False for tables that were since replaced, or restored from a backup."""
        tables = {table.identity: table for table in (self.documents, self.results)}
        return all(
            (table := tables.get(identity))
            and version <= table.version
            and table.mark(version) in (None, versions.get(identity + _MARK))
            for identity, version in versions.items()
            if not identity.endswith(_MARK)
        )
