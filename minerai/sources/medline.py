"""Reads a MEDLINE file in any of its formats."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from datetime import date
from itertools import chain
from pathlib import PurePath

from minerai.places import Place
from minerai.records import Citation, Deletion, Reject
from minerai.sources.formats import describe, is_tagged, is_xml
from minerai.sources.pubmed_xml import read_xml
from minerai.sources.streams import DAMAGE, stream_text, take_head
from minerai.sources.tagged import read_tagged

READER_VERSION = 1
"""Raise it when the same bytes would give other records or other candidate sentences."""

_NLM_NAME = re.compile(r"(?:pubmed|medline)([0-9]{2})n([0-9]{4})(?![0-9])", re.IGNORECASE)


def release_rank(path: "str | Place") -> int:
    """NLM's year and file number as one ordered integer: 261334 for pubmed26n1334.xml.gz, else 0."""
    name = _NLM_NAME.search(PurePath(str(path)).name)
    return int(name[1] + name[2]) if name else 0


def read_medline(path: Place) -> Iterator[Citation | Deletion | Reject]:
    """The file's records in order, then its deletions. Bad input gives a Reject, never an exception."""
    newest: date | None = None
    deletions = []
    for item in _read(path):
        if isinstance(item, Deletion):
            deletions.append(item)
            continue
        if isinstance(item, Citation) and item.revised:
            newest = max(item.revised, newest or item.revised)
        yield item
    for deletion in deletions:
        yield replace(deletion, revised=newest)


def _read(path: Place) -> Iterator[Citation | Deletion | Reject]:
    try:
        with closing(stream_text(path)) as chunks:
            head = take_head(chunks)
            if is_tagged(head):
                yield from read_tagged(chain([head], chunks), str(path))
            elif is_xml(head):
                yield from read_xml(chain([head], chunks), str(path))
            elif head.strip() or next(chunks, None):
                yield Reject(str(path), None, f"the file is {describe(head)}")
    except DAMAGE as error:
        yield Reject(str(path), None, f"the file is cut short or damaged ({error}). Download it again")
