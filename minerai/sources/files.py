"""Turns the files, folders and globs that a user names into a list of files."""

import glob
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from minerai.errors import UsageError
from minerai.places import Place, to_place
from minerai.records import STORE_MARKER, user_path
from minerai.sources.formats import is_from_pubmed
from minerai.sources.streams import DAMAGE, stream_text, take_head

if TYPE_CHECKING:
    from upath import UPath

# Archives cannot be read, but may hold data: a reject tells the user so.
_DATA_SUFFIXES = {".xml", ".nbib", ".medline", ".gz", ".tgz", ".tar", ".zip", ".bz2", ".xz", ".zst", ".7z"}


def find_files(paths: Sequence[str | Path]) -> list[Place]:
    """The files to read, as absolute paths or URLs, sorted and each once."""
    found: dict[Path, Path] = {}
    objects: set[Place] = set()
    for given in paths:
        try:
            place = to_place(given)
            files = list(_expand(str(given)) if isinstance(place, Path) else _expand_url(place))
        except OSError as error:
            raise UsageError(f"{error.filename or given}: {error.strerror or error}.") from error
        if not files:
            raise UsageError(f"{given}: no MEDLINE files there (PubMed XML, .xml.gz, .nbib or tagged text).")
        for file in files:
            if not isinstance(file, Path):
                objects.add(file)
                continue
            # A link keeps its own name, which may tell NLM's release.
            named = file.parent.resolve() / file.name
            target = file.resolve() if file.exists() else named
            found[target] = min(named, found.get(target, named))
    return [*sorted(found.values()), *sorted(objects, key=str)]


def _expand_url(url: "UPath") -> Iterator[Place]:
    if url.is_file():
        yield url
        return
    for match in [url.path] if url.is_dir() else url.fs.glob(url.path):
        keys = url.fs.find(match)
        stores = tuple(key.removesuffix(STORE_MARKER) for key in keys if key.endswith(f"/{STORE_MARKER}"))
        shown = (key for key in keys if "/." not in key.removeprefix(match) and not key.startswith(stores))
        yield from filter(_may_be_medline, (to_place(f"s3://{key}") for key in shown))


def _expand(given: str) -> Iterator[Path]:
    path = user_path(given)
    visited: set[Path] = set()
    if given and path.exists():
        if not (path.is_file() or path.is_dir()):
            # A file is read twice, for its checksum and for its records.
            raise UsageError(f"{given} is a pipe or a device. Save its output to a file, and name that.")
        yield from _search(path, visited) if path.is_dir() else [path]
        return
    matches = [Path(match) for match in glob.glob(str(path), recursive=True)] if given else []  # noqa: PTH207
    if not matches:
        raise UsageError(f"{given}: no such file or folder, and nothing matches it as a pattern.")
    for match in matches:
        if not any(map(_is_store, match.parents)):
            yield from _search(match, visited)


def _search(path: Path, visited: set[Path]) -> Iterator[Path]:
    if not path.is_dir():
        if _may_be_medline(path):
            yield path
    elif not _is_store(path) and path.resolve() not in visited:
        visited.add(path.resolve())  # Links can form a loop.
        if not os.access(path, os.R_OK | os.X_OK):
            yield path  # Reading it will name the fault.
            return
        for child in sorted(path.iterdir()):
            if not child.name.startswith("."):
                yield from _search(child, visited)


def _is_store(folder: Path) -> bool:
    return os.path.exists(folder / STORE_MARKER)  # noqa: PTH110 (pathlib raises on a locked folder)


def _may_be_medline(path: Place) -> bool:
    suffix = path.suffix.lower()
    if suffix in _DATA_SUFFIXES or (suffix == ".txt" and path.name.lower().startswith(("pubmed", "medline"))):
        return True
    # Notes about the data quote it, and opening a pipe would wait for ever.
    if suffix in (".md", ".md5") or path.stem.lower() == "readme" or not path.is_file():
        return False
    try:
        with closing(stream_text(path)) as chunks:
            return is_from_pubmed(take_head(chunks))
    except (OSError, *DAMAGE):
        return True  # Reading it will name the fault.
