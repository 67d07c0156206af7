"""Files and folders that are either on a disk or on S3. Both have pathlib's methods."""

import hashlib
import io
import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import TYPE_CHECKING, Any, TypeAlias

from minerai.errors import MineraiError, UsageError, needs_extra
from minerai.records import user_path

if TYPE_CHECKING:
    from upath import UPath

Place: TypeAlias = "Path | UPath"

# A `Path` made of a URL has lost one of its slashes.
_URL = re.compile(r"([A-Za-z][\w+.-]+):/+(.*)", re.DOTALL)
_STREAM_BUFFER = 1 << 22


def to_place(given: "str | Place") -> Place:
    if not (url := _URL.fullmatch(str(given))):
        return user_path(str(given)).absolute()
    if url[1].lower() not in ("s3", "s3a") or not url[2]:
        raise UsageError(f"{given}: name a local path, or a URL such as s3://bucket/folder.")
    with needs_extra("s3"):
        import s3fs  # noqa: F401
        from upath import UPath

    # Other processes write here too, and Parquet is read in small ranges.
    return UPath(f"s3://{url[2].rstrip('/')}", use_listings_cache=False, default_cache_type="none")


def open_stream(file: Place) -> io.BufferedReader:
    """For reading from start to end."""
    raw: Any = file.open("rb")
    return raw if isinstance(file, Path) else io.BufferedReader(raw, _STREAM_BUFFER)


def make_folder(folder: Place) -> None:
    # S3 has no folders, and mkdir would make a mistyped bucket.
    if isinstance(folder, Path):
        folder.mkdir(parents=True, exist_ok=True)


def remove_folder(folder: Place) -> None:
    if isinstance(folder, Path):
        shutil.rmtree(folder, ignore_errors=True)
    elif files := folder.fs.find(folder.path + "/"):
        folder.fs.rm(files)


def move(file: Place, target: Place) -> None:
    if isinstance(file, Path):
        file.replace(str(target))
    else:
        file.fs.cp_file(file.path, str(target))
        file.fs.rm_file(file.path)


def write_whole(file: Place, content: bytes) -> None:
    """Readers find the old content or the new, never a part."""
    if isinstance(file, Path):
        unfinished = file.with_name(f".{uuid.uuid4()}")
        unfinished.write_bytes(content)
        unfinished.replace(file)
    else:
        file.fs.pipe_file(file.path, content)


def copy_to(original: Path, target: Place) -> None:
    """A file, or a folder without its hidden files."""
    if original.is_dir():
        for child in original.glob("[!.]*"):
            copy_to(child, target / child.name)
    else:
        make_folder(target.parent)
        write_whole(target, original.read_bytes())


def local_copy(original: Place) -> Path:
    """A file or folder on this machine's disk. What is on S3 is fetched once, into the user's cache."""
    if isinstance(original, Path):
        return original
    if not (files := original.fs.find(original.path, detail=True)):
        raise MineraiError(f"{original} is missing.")
    tags = sorted((name.removeprefix(original.path), file["ETag"]) for name, file in files.items())
    cache = _cache(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    copy = cache / hashlib.sha256(repr(tags).encode()).hexdigest()[:24]
    if not copy.exists():
        with TemporaryDirectory(dir=cache) as scratch:
            original.fs.get(list(files), [f"{scratch}/copy{name}" for name, _ in tags])
            with suppress(OSError):  # Another worker on this machine was quicker.
                Path(scratch, "copy").rename(copy)
    return copy


@lru_cache
def _cache(parent: str) -> Path:
    with suppress(OSError):
        (cache := user_path(parent) / "minerai").mkdir(parents=True, exist_ok=True)
        return cache
    return Path(mkdtemp(prefix="minerai-"))  # The user of Spark's own image has no home.


@contextmanager
def reporting_s3_faults() -> Iterator[None]:
    try:
        yield
    except MineraiError:
        raise
    except Exception as error:
        # s3fs turns a refusal into an OSError that says no more than "Forbidden".
        botocore, cause = sys.modules.get("botocore.exceptions"), error.__cause__
        if botocore and (
            isinstance(error, botocore.BotoCoreError) or isinstance(cause, botocore.ClientError)
        ):
            raise MineraiError(
                f"Cannot use S3: {error}. Check the bucket, AWS_ENDPOINT_URL and the AWS credentials."
            ) from error
        raise
