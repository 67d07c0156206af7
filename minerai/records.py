"""What readers and the linker hand to the rest of the program."""

import os
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from minerai.errors import UsageError

STORE_MARKER = "minerai-store.json"
"""The file that makes a folder a store."""

MAX_TEXT_CHARACTERS = 200_000
"""Of one document."""

Span = tuple[int, int]
"""Code points, end exclusive."""

Source = Literal["medline"]
EntityType = Literal["chemical", "gene", "disease"]
Precision = Literal["int8", "fp32"]
EngineName = Literal["local", "cluster"]
Device = Literal["cpu", "cuda"]
Stage = Literal["read", "mine", "index"]
STAGES: tuple[Stage, ...] = get_args(Stage)


def user_path(given: str | Path) -> Path:
    return Path(os.path.expanduser(given))  # noqa: PTH111 (pathlib raises on an unknown ~user)


def check_choice(what: str, value: object, choices: object) -> None:
    """For callers without a type checker: `value` must be None or one of the `Literal` `choices`."""
    if value is not None and value not in get_args(choices):
        raise UsageError(f"Unknown {what} {value!r}. Choose from: {', '.join(get_args(choices))}.")


class Section(NamedTuple):
    name: str
    text: str


class Candidate(NamedTuple):
    """A sentence to mine, by its place in a document."""

    section_index: int
    start: int
    end: int


class MeshHeading(NamedTuple):
    id: str | None
    name: str
    major: bool


@dataclass(frozen=True, slots=True)
class Citation:
    """One version of a document, as a file states it."""

    id: str
    title: str
    sections: tuple[Section, ...]
    version: int = 1
    revised: date | None = None
    year: int | None = None
    journal: str | None = None
    doi: str | None = None
    publication_types: tuple[str, ...] = ()
    mesh_headings: tuple[MeshHeading, ...] = ()
    retracted: bool = False
    retracts: tuple[str, ...] = ()
    """Ids of the documents that this one, a retraction notice, withdraws."""


@dataclass(frozen=True, slots=True)
class Deletion:
    """An order to remove a document. It is dated by the newest revision in its file."""

    id: str
    version: int = 1
    revised: date | None = None


@dataclass(frozen=True, slots=True)
class Reject:
    """Input that was set aside. `place` is None when the cause is the whole file's."""

    path: str
    place: str | None
    cause: str


class Concept(NamedTuple):
    id: str
    name: str
    type: str
