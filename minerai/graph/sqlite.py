"""The embedded index: one SQLite file in the store."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from minerai.errors import MineraiError
from minerai.graph.index import REBUILD, Index, Writer
from minerai.graph.sqlite_reader import SqliteReader
from minerai.graph.sqlite_writer import SqliteWriter

_LAYOUT = 2


@dataclass(frozen=True)
class EmbeddedAddress:
    path: Path

    @contextmanager
    def open(self) -> Iterator[Index]:
        """The index stays as it was at the first read until the block ends."""
        if not self.path.exists():
            raise MineraiError(f"{self.path.parent} has no index yet. Build it with `minerai index`.")
        with self._connected() as connection:
            self._check_layout(connection)
            connection.execute("BEGIN")
            yield SqliteReader(connection)

    def claim(self, *, rebuild: bool) -> dict[str, int] | None:
        if rebuild:
            return None
        with self._connected() as connection:
            older = 0 < _layout(connection) < _LAYOUT
        with self.writing(rebuild=older), self.open() as index:
            return index.versions() or (None if index.count("documents") else {})

    @contextmanager
    def writing(self, *, rebuild: bool, documents: int = 0) -> Iterator[Writer]:
        for suffix in ("-wal", "-shm", "") if rebuild else ():
            self.path.with_name(self.path.name + suffix).unlink(missing_ok=True)
        with self._connected() as connection:
            if not _layout(connection):
                schema = files(__package__).joinpath("sqlite_schema.sql").read_text("utf-8")
                connection.executescript("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL;")
                connection.executescript(f"BEGIN;\n{schema} PRAGMA user_version = {_LAYOUT}; COMMIT;")
            self._check_layout(connection)
            # Each batch changes pages all over the indexes. Rare checkpoints copy such a page only once.
            connection.executescript(
                "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -131072; PRAGMA temp_store = MEMORY;"
                "PRAGMA wal_autocheckpoint = 32768; PRAGMA secure_delete = FAST;"
            )
            yield SqliteWriter(connection)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=60)) as connection:
                yield connection
        except sqlite3.OperationalError as error:
            raise MineraiError(f"{self.path}: {error}.") from error
        except sqlite3.DatabaseError as error:
            raise MineraiError(f"{self.path}: {error}. {REBUILD}") from error

    def _check_layout(self, connection: sqlite3.Connection) -> None:
        if _layout(connection) != _LAYOUT:
            raise MineraiError(f"{self.path} is unfinished, or another version's. {REBUILD}")


def _layout(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
