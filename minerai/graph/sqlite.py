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
        with self._connected(self.path) as connection:
            if _layout(connection) != _LAYOUT:
                raise MineraiError(f"{self.path} is unfinished, or another version's. {REBUILD}")
            connection.execute("BEGIN")
            yield SqliteReader(connection)

    def claim(self, *, rebuild: bool, documents: int = 0) -> dict[str, int] | None:
        if rebuild:
            return None
        _remove(self._next)
        with self._connected(self.path) as connection:
            older = _layout(connection) < _LAYOUT
        if older:
            with self.writing(rebuild=True) as writer:
                writer.finish({})
        with self.open() as index:
            return index.versions() or None

    @contextmanager
    def writing(self, *, rebuild: bool, documents: int = 0) -> Iterator[Writer]:
        """A rebuild fills another file, which needs no journal, and then puts it in this one's place."""
        _remove(self._next)
        with self._connected(self._next if rebuild else self.path) as connection:
            if rebuild:
                connection.executescript("PRAGMA page_size = 8192; PRAGMA journal_mode = OFF;")
                connection.executescript(files(__package__).joinpath("sqlite_schema.sql").read_text("utf-8"))
            # Each step changes pages all over the indexes. Rare checkpoints copy such a page only once.
            connection.executescript(
                "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -262144; PRAGMA wal_autocheckpoint = 32768;"
                "PRAGMA secure_delete = FAST;"
            )
            yield SqliteWriter(connection, live=not rebuild)
            if rebuild:
                connection.executescript(f"PRAGMA user_version = {_LAYOUT}; PRAGMA journal_mode = WAL;")
        if rebuild:
            # The old file goes before its log, so that no one reads it without.
            _remove(self.path)
            self._next.replace(self.path)

    @property
    def _next(self) -> Path:
        return self.path.with_suffix(".next")

    @contextmanager
    def _connected(self, path: Path) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(path, timeout=60)) as connection:
                yield connection
        except sqlite3.OperationalError as error:
            raise MineraiError(f"{path}: {error}.") from error
        except sqlite3.DatabaseError as error:
            raise MineraiError(f"{path}: {error}. {REBUILD}") from error


def _layout(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _remove(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)
