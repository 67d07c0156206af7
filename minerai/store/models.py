"""The bundles that a store keeps, and which of them is current.

A kept bundle never changes. One small file, written whole and last, says which is current.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from minerai.errors import MineraiError, describe_invalid
from minerai.places import Place, copy_to, local_copy, write_whole
from minerai.store.folder import StoreFolder

_HISTORY = "history.json"


class KeptBundle(BaseModel):
    id: str
    folder: str = Field(pattern=r"^\w+$")
    """Below the store's `models`. It is a hash of all the files, since the id leaves out the lexicon."""
    origin: str
    scores: dict[str, float]
    """Dev F1 by task, when it was promoted."""


class ModelChange(BaseModel):
    action: Literal["promote", "rollback"]
    time: datetime
    bundle: KeptBundle | None
    """What became current. None is the shipped bundle."""


class ModelHistory(BaseModel):
    changes: list[ModelChange] = []
    """The oldest first."""

    @property
    def current(self) -> KeptBundle | None:
        return self.changes[-1].bundle if self.changes else None

    @property
    def previous(self) -> KeptBundle | None:
        """What the current bundle replaced when it was promoted."""
        standing: list[KeptBundle | None] = []
        for change in self.changes:
            standing = [*standing, change.bundle] if change.action == "promote" else standing[:-1]
        return standing[-2] if standing[1:] else None


def chosen_models(folder: StoreFolder, given: str | Path | None) -> str | Path | None:
    """What `Bundle.open` should be given: the user's choice, or else the store's current bundle."""
    return given or files_of(folder, read_history(folder).current)


def files_of(folder: StoreFolder, bundle: KeptBundle | None) -> Path | None:
    return local_copy(_models(folder) / bundle.folder) if bundle else None


def read_history(folder: StoreFolder) -> ModelHistory:
    file = _models(folder) / _HISTORY
    try:
        return ModelHistory.model_validate_json(file.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return ModelHistory()
    except ValidationError as error:
        raise MineraiError(
            f"{file} is damaged ({describe_invalid(error)}). Remove it to go back to the shipped bundle."
        ) from error


def folder_name(bundle: Path) -> str:
    hashed = hashlib.sha256()
    for file in sorted(bundle.rglob("*")):
        name = file.relative_to(bundle)
        if file.is_file() and not any(part.startswith(".") for part in name.parts):
            hashed.update(name.as_posix().encode() + file.read_bytes())
    return hashed.hexdigest()[:16]


def make_current(
    folder: StoreFolder, files: Path, bundle: KeptBundle, *, replacing: KeptBundle | None
) -> None:
    folder.create()
    with _changing(folder) as history:
        if history.current != replacing:
            raise MineraiError(f"The current bundle of {folder.path} changed meanwhile. Promote again.")
        copy_to(files, _models(folder) / bundle.folder)
        history.changes.append(ModelChange(action="promote", time=_now(), bundle=bundle))


def roll_back(folder: StoreFolder) -> ModelHistory:
    folder.check()
    with _changing(folder) as history:
        if not history.current:
            raise MineraiError(f"{folder.path} already uses the shipped bundle: nothing to roll back.")
        history.changes.append(ModelChange(action="rollback", time=_now(), bundle=history.previous))
    return history


@contextmanager
def _changing(folder: StoreFolder) -> Iterator[ModelHistory]:
    with folder.lock("models").held() as lock:
        yield (history := read_history(folder))
        lock.check()
        write_whole(_models(folder) / _HISTORY, f"{history.model_dump_json(indent=2)}\n".encode())


def _models(folder: StoreFolder) -> Place:
    return folder.path / "models"


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)
