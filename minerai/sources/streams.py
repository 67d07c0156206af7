"""A file's text, a piece at a time."""

import gzip
import zlib
from collections.abc import Generator, Iterator

import webencodings

from minerai.places import Place, open_stream

DAMAGE = (EOFError, gzip.BadGzipFile, zlib.error, UnicodeDecodeError)
"""What a stream raises when the fault is in the file's bytes, and not in the disk."""

_CHUNK_BYTES = 1 << 16
_HEAD_CHARACTERS = 4096


def stream_text(path: Place) -> Generator[str]:
    """The text of a plain or gzipped file. Bytes that are not text become lone surrogates."""
    with open_stream(path) as raw:
        stream = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
        # `read` would throw away what it had unpacked when it meets a cut.
        chunks = iter(lambda: stream.read1(_CHUNK_BYTES), b"")
        yield from webencodings.iter_decode(chunks, "utf-8", errors="surrogateescape")[0]


def take_head(chunks: Iterator[str]) -> str:
    """Enough of the stream to tell its format."""
    head = ""
    for chunk in chunks:
        head += chunk
        if "PMID" in head or len(head.lstrip()) >= _HEAD_CHARACTERS or len(head) > 16 * _CHUNK_BYTES:
            break
    return head
