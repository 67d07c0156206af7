"""Locks between processes, which the death of a holder frees."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from minerai.errors import MineraiError
from minerai.places import Place

if TYPE_CHECKING:
    from upath import UPath

LEASE_SECONDS = 60.0
RENEWAL_SECONDS = 4.0
# `is_taken` holds a file's lock for an instant, which must not pass for a writer.
_GRACE_SECONDS = 0.5


class Lock:
    @contextmanager
    def held(self, refusal: str | None = None) -> Iterator["Lock"]:
        """If a living process has it: fail with `refusal` or, given none, wait."""
        while not self._acquire():
            if refusal:
                raise MineraiError(refusal)
        try:
            yield self
        finally:
            self._release()

    def is_taken(self) -> bool:
        raise NotImplementedError

    def check(self) -> None:
        """Fail if the lock was lost while it was held."""

    def _acquire(self) -> bool:
        raise NotImplementedError

    def _release(self) -> None:
        raise NotImplementedError


def lock_at(file: Place) -> Lock:
    return _FileLock(file) if isinstance(file, Path) else _Lease(file)


class _FileLock(Lock):
    def __init__(self, file: Path) -> None:
        from filelock import FileLock

        self._lock = FileLock(file, thread_local=False)

    def is_taken(self) -> bool:
        if free := self._acquire(0):
            self._release()
        return not free

    def _acquire(self, seconds: float = _GRACE_SECONDS) -> bool:
        with suppress(TimeoutError):
            self._lock.acquire(seconds)
        return self._lock.is_locked

    def _release(self) -> None:
        self._lock.release()


class _Seen(NamedTuple):
    tag: str
    holder: str | None
    age: float


class _Lease(Lock):
    """An object on S3 that its holder keeps rewriting. Only the server's clock says when it has lapsed."""

    def __init__(self, file: "UPath") -> None:
        self._file = file
        self._fs: Any = file.fs
        self._address = dict(zip(("Bucket", "Key"), self._fs.split_path(file.path), strict=False))
        self._holder, self._renewed = uuid.uuid4().hex, 0.0

    def is_taken(self) -> bool:
        return self._look() is not None

    def check(self) -> None:
        if time.time() - self._renewed > LEASE_SECONDS:
            raise MineraiError(f"{self._file} could not be renewed in time. Run the command again.")

    def _acquire(self) -> bool:
        """Watches a lease until it shows that its holder lives, or lapses."""
        first = self._look()
        while (seen := self._look()) and seen.age <= LEASE_SECONDS:
            if not first or seen.tag != first.tag:
                return False
            time.sleep(RENEWAL_SECONDS / 8)
        self._renewed = time.time()
        try:
            self._write(**{"IfMatch": seen.tag} if seen else {"IfNoneMatch": "*"})
        except OSError:
            if not (now := self._look()) or (seen and now.tag == seen.tag):
                raise
            if now.holder != self._holder:
                return False
        self._ended = threading.Event()
        self._renewer = threading.Thread(target=self._renew, daemon=True)
        self._renewer.start()
        return True

    def _release(self) -> None:
        self._ended.set()
        self._renewer.join()
        # One that cannot be removed will lapse.
        with suppress(Exception):
            if self._own_tag():
                self._fs.rm_file(self._file.path)

    def _renew(self) -> None:
        while not self._ended.wait(RENEWAL_SECONDS):
            # An outage may pass. `check` tells when it has lasted too long.
            with suppress(Exception):
                if tag := self._own_tag():
                    self._write(IfMatch=tag)

    def _own_tag(self) -> str | None:
        """Asked of the server, since a write may have landed whose reply was lost."""
        return seen.tag if (seen := self._look()) and seen.holder == self._holder else None

    def _write(self, **condition: str) -> None:
        sent, body, metadata = time.time(), uuid.uuid4().hex.encode(), {"holder": self._holder}
        self._fs.call_s3("put_object", Body=body, Metadata=metadata, **self._address, **condition)
        self._renewed = sent

    def _look(self) -> _Seen | None:
        try:
            reply = self._fs.call_s3("head_object", **self._address)
        except FileNotFoundError:
            return None
        now = parsedate_to_datetime(reply["ResponseMetadata"]["HTTPHeaders"]["date"])
        # Servers differ in the case of a key.
        metadata = {key.lower(): value for key, value in reply["Metadata"].items()}
        return _Seen(reply["ETag"], metadata.get("holder"), (now - reply["LastModified"]).total_seconds())
