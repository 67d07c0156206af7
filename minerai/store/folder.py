"""A store's folder: its format version, its lexicon, and the locks that admit one writer."""

import json
import logging
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from minerai.errors import MineraiError, UsageError
from minerai.places import Place, copy_to, make_folder, remove_folder, to_place, write_whole
from minerai.records import STORE_MARKER
from minerai.store.locks import Lock, lock_at

STORE_FORMAT = 1
_OWN = "minerai-"

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StoreFolder:
    path: Place

    @classmethod
    def at(cls, location: str | Path) -> "StoreFolder":
        return cls(to_place(location))

    @property
    def id(self) -> str:
        """Tells this store from others, wherever it is moved. A copy shares it."""
        return str(self._marker().get("id", ""))

    @property
    def lexicon(self) -> Place:
        """Present only if the store was given a lexicon of its own."""
        return self.path / "lexicon.parquet"

    @property
    def staging(self) -> Place:
        """Files that no table refers to yet. Each writer starts by emptying it."""
        return self.path / f"{_OWN}staging"

    def exists(self) -> bool:
        return (self.path / STORE_MARKER).exists()

    def check(self) -> None:
        self._marker()

    def create(self) -> None:
        """Make the store unless it is there."""
        if not self.exists():
            self._refuse_foreign_folder()
            make_folder(self.path)
        elif self.id:
            return
        with self.lock("marker").held():
            if not (self.exists() and self.id):
                marker = {"format": STORE_FORMAT, "id": uuid.uuid4().hex}
                write_whole(self.path / STORE_MARKER, f"{json.dumps(marker)}\n".encode())

    def lock(self, name: str) -> Lock:
        return lock_at(self.path / f"{_OWN}{name}.lock")

    @contextmanager
    def writing(self) -> Iterator[Lock]:
        """Make the store if need be, and be its writer. One in the background makes way."""
        self.create()
        with self.lock("store").held(f"Another process is writing to {self.path}. Try again when it ends."):
            if self.lock("remine").is_taken():
                _log.warning("Waiting for `minerai remine` to make way.")
            with self._changing_tables() as lock:
                yield lock

    def writing_in_background(self) -> AbstractContextManager[Lock]:
        """Wait until no one else writes. The caller must leave soon after `is_wanted`."""
        with self.lock("store").held():
            return self._changing_tables()

    def is_wanted(self) -> bool:
        return self.lock("store").is_taken()

    def keep_lexicon(self, lexicon: Path | None) -> None:
        """Link with a copy of this lexicon from now on or, given None, with the bundle's."""
        if lexicon is None:
            self.lexicon.unlink(missing_ok=True)
        else:
            copy_to(lexicon, self.lexicon)

    @contextmanager
    def _changing_tables(self) -> Iterator[Lock]:
        with self.lock("tables").held() as lock:
            remove_folder(self.staging)
            make_folder(self.staging)
            yield lock
            remove_folder(self.staging)

    def _marker(self) -> dict[str, Any]:
        try:
            marker: dict[str, Any] = json.loads((self.path / STORE_MARKER).read_bytes())
            version = int(marker["format"])
        except (FileNotFoundError, NotADirectoryError):
            raise MineraiError(
                f"No store at {self.path}. Make one with `minerai ingest`, or name yours with --store."
            ) from None
        except (ValueError, LookupError, TypeError) as error:
            raise MineraiError(f"{self.path / STORE_MARKER} is damaged: {error}") from error
        if version > STORE_FORMAT:
            raise MineraiError(f"{self.path} was written by a newer minerai (format {version}). Upgrade.")
        return marker

    def _refuse_foreign_folder(self) -> None:
        if self.path.is_file():
            raise UsageError(f"{self.path} is a file. A store is a folder: name another with --store.")
        names = {child.name for child in self.path.glob("[!.]*")}
        own = {name for name in names if name.startswith(_OWN) and name.endswith(".lock")}
        if STORE_MARKER not in names and names - own - {self.staging.name, "lost+found"}:
            raise UsageError(
                f"{self.path} holds other files and is not a store. Name a new folder with --store."
            )
