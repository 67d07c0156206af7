"""The `files` table: which files have been read, and what was set aside in each."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from minerai.records import Reject
from minerai.store.parts import Row
from minerai.store.tables import Table


class FileEntry(NamedTuple):
    path: str
    key: str | None
    """None if the file could not be read, so that it is tried again."""
    faults: tuple[tuple[str | None, str], ...]
    """The place and cause of all that was set aside."""

    def row(self, run: int) -> Row:
        rejects = [{"place": place, "cause": cause} for place, cause in self.faults]
        return {"run": run, "path": self.path, "key": self.key, "rejects": rejects}


class Ledger:
    def __init__(self, files: Table) -> None:
        self.by_path: dict[str, FileEntry] = {}
        """The last reading of each path, so that a mended file is no longer listed as bad."""
        self.by_key: dict[str, FileEntry] = {}
        self.add(
            FileEntry(row["path"], row["key"], tuple((one["place"], one["cause"]) for one in row["rejects"]))
            for row in sorted(
                files.snapshot().scan(files.schema.names).to_pylist(), key=lambda row: row["run"]
            )
        )

    def add(self, entries: Iterable[FileEntry]) -> None:
        for entry in entries:
            self.by_path[entry.path] = entry
            if entry.key:
                self.by_key[entry.key] = entry

    def rejects(
        self, refusals: Iterable[tuple[str, str, str]], paths: Iterable[str] | None = None
    ) -> list[Reject]:
        """Of these paths, or of all. `refusals` are the file key, id and cause of unminable documents."""
        refused: dict[str | None, list[tuple[str, str]]] = defaultdict(list)
        for key, id_, cause in refusals:
            refused[key].append((id_, cause))
        entries = (self.by_path[path] for path in sorted(self.by_path if paths is None else paths))
        return [
            Reject(entry.path, *fault) for entry in entries for fault in (*entry.faults, *refused[entry.key])
        ]
