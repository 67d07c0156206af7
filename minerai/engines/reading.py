"""The read stage: files in, documents with their sentence candidates out."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from minerai.engines.engine import SHARE_THE_FILES, Run
from minerai.errors import MineraiError
from minerai.identity import content_id
from minerai.places import Place, open_stream
from minerai.records import Citation, Reject, Source
from minerai.sources.medline import READER_VERSION, read_medline, release_rank
from minerai.store import schemas
from minerai.store.ledger import FileEntry, Ledger
from minerai.store.parts import Part, Row, write_part
from minerai.store.rows import record_rows
from minerai.text.candidates import find_candidates

_FILES_CHECKED_AT_ONCE = 32
_SHARD_BYTES = 4_000_000


class SourceFile(NamedTuple):
    path: Place
    key: str
    """All that decides what reading the file yields."""
    size: int


def read_files(run: Run, paths: Sequence[Place], source: Source) -> int:
    """Store the records of the files not read before, and return how many files those were."""
    ledger = Ledger(run.tables.files)
    keyed, entries = _check(run, paths, source)
    unread = list({file.key: file for file in keyed if file.key not in ledger.by_key}.values())
    read = partial(read_shard, source, run.tables.documents.next_run, run.folder.staging)
    with run.bar("reading", len(unread), "files") as bar:
        for part, outcomes in run.engine.map(read, _by_size(unread)):
            run.lock.check()
            # In this order, a crash can only cause a file to be read twice, which changes nothing.
            run.tables.documents.commit(part)
            _record(run, outcomes, ledger)
            bar.update(len(outcomes))
    # Copies are listed under their own paths.
    by_key = {file.key: ledger.by_path[path_text(file.path)] for file in unread} | ledger.by_key
    entries += [by_key[file.key]._replace(path=path_text(file.path)) for file in keyed]
    _record(run, [entry for entry in entries if ledger.by_path.get(entry.path) != entry], ledger)
    return len(unread)


def path_text(path: Place) -> str:
    """A file's name need not be valid UTF-8, but a table's text must."""
    return str(path).encode(errors="backslashreplace").decode()


def check_shard(source: Source, paths: Sequence[Place]) -> list[SourceFile | FileEntry]:
    checked: list[SourceFile | FileEntry] = []
    for path in paths:
        try:
            with open_stream(path) as file:
                checksum = hashlib.file_digest(file, "sha256").hexdigest()
                key = content_id(source, READER_VERSION, release_rank(path), checksum)
                checked.append(SourceFile(path, key, file.tell()))
        except OSError as error:
            checked.append(_unreadable(path, error))
    return checked


def read_shard(
    source: Source, run: int, staging: Place, files: Sequence[SourceFile]
) -> tuple[Part, list[FileEntry]]:
    entries = []

    def rows() -> Iterator[Row]:
        for path, key, _ in files:
            of_file = {
                "run": run,
                "file_key": key,
                "reader": READER_VERSION,
                "source": source,
                "release": release_rank(path),
            }
            faults = []
            try:
                for record in read_medline(path):
                    if isinstance(record, Reject):
                        faults.append((record.place, record.cause))
                    else:
                        candidates = find_candidates(record.sections) if isinstance(record, Citation) else []
                        yield from record_rows(record, candidates, of_file)
                entries.append(FileEntry(path_text(path), key, tuple(faults)))
            except OSError as error:
                entries.append(_unreadable(path, error))

    return write_part(staging, schemas.DOCUMENTS, rows()), entries


def _check(run: Run, paths: Sequence[Place], source: Source) -> tuple[list[SourceFile], list[FileEntry]]:
    shards = [paths[at : at + _FILES_CHECKED_AT_ONCE] for at in range(0, len(paths), _FILES_CHECKED_AT_ONCE)]
    checked: list[SourceFile | FileEntry] = []
    with run.bar("checking", len(paths), "files") as bar:
        for shard in run.engine.map(partial(check_shard, source), shards, light=True):
            checked += shard
            bar.update(len(shard))
    faults = {file.path: file for file in checked if isinstance(file, FileEntry)}
    for path in paths:
        if path_text(path) in faults and _opens(path):
            raise MineraiError(f"A worker cannot read {path}, though this process can. {SHARE_THE_FILES}")
    keyed = sorted(
        (file for file in checked if isinstance(file, SourceFile)), key=lambda file: str(file.path)
    )
    return keyed, list(faults.values())


def _opens(path: Place) -> bool:
    with suppress(OSError), path.open("rb"):
        return True
    return False


def _unreadable(path: Place, error: OSError) -> FileEntry:
    return FileEntry(path_text(path), None, ((None, f"cannot be read: {error.strerror or error}"),))


def _record(run: Run, entries: list[FileEntry], ledger: Ledger) -> None:
    if entries:
        files = run.tables.files
        rows = (entry.row(files.next_run) for entry in entries)
        files.commit(write_part(run.folder.staging, files.schema, rows))
        ledger.add(entries)


def _by_size(files: list[SourceFile]) -> list[list[SourceFile]]:
    """Small files share a shard, and so a commit."""
    shards: list[list[SourceFile]] = []
    held = _SHARD_BYTES
    for file in files:
        if held >= _SHARD_BYTES:
            shards.append([])
            held = 0
        shards[-1].append(file)
        held += file.size
    return shards
