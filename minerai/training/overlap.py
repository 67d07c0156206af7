"""Keeps whatever a model is scored on out of its training data. The public corpora overlap a lot."""

import re
import zlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from minerai.records import Span
from minerai.training.corpora.document import GoldDocument

# Anything shorter ("Results.") is shared by chance.
_MIN_FINGERPRINT_CHARACTERS = 20
_NOT_ALPHANUMERIC = re.compile(r"[^a-z0-9]+")


def fingerprint(sentence: str) -> str | None:
    """A sentence without its case, spacing and punctuation, in which copies differ."""
    letters = _NOT_ALPHANUMERIC.sub("", sentence.lower())
    return letters if len(letters) >= _MIN_FINGERPRINT_CHARACTERS else None


def share_of(document: GoldDocument) -> float:
    """A fixed number in [0, 1) for each id, so that a PMID falls on one side of a cut in every corpus."""
    return zlib.crc32(document.id.encode()) / 2**32


class OverlapGuard:
    def __init__(self, held_out: Iterable[GoldDocument]) -> None:
        self._ids: set[str] = set()
        self._sentences: set[str | None] = set()
        for document in held_out:
            self._ids.add(document.id)
            self._sentences.update(fingerprint(document.text[start:end]) for start, end in document.sentences)
        self._sentences.discard(None)

    def unseen_sentences(self, id_: str | None, text: str, sentences: list[Span]) -> list[Span]:
        """The sentences that may be trained on: none if the id, or most of the text, is held out."""
        if id_ in self._ids:
            return []
        unseen = [
            (start, end) for start, end in sentences if fingerprint(text[start:end]) not in self._sentences
        ]
        return unseen if 2 * len(unseen) > len(sentences) else []

    def clean(self, documents: Iterable[GoldDocument]) -> list[GoldDocument]:
        return [
            replace(document, sentences=sentences)
            for document in documents
            if (sentences := self.unseen_sentences(document.id, document.text, document.sentences))
        ]


class SeenSentences:
    """Checksums of the labelled sentences that a bundle has been trained on."""

    _FILE = "seen.npy"

    def __init__(self, bundle: Path | None = None) -> None:
        self._checksums: set[int] = set(np.load(bundle / self._FILE).tolist()) if bundle else set()

    def add(self, documents: Iterable[GoldDocument]) -> None:
        self._checksums.update(checksum for document in documents for checksum in _checksums(document))

    def count_among(self, documents: Iterable[GoldDocument]) -> int:
        """The documents of which most was seen."""
        return sum(2 * len(own & self._checksums) > len(own) for own in map(_checksums, documents))

    def unseen(self, documents: Iterable[GoldDocument]) -> list[GoldDocument]:
        """The documents of which no sentence was seen."""
        return [document for document in documents if self._checksums.isdisjoint(_checksums(document))]

    def save(self, bundle: Path) -> None:
        np.save(bundle / self._FILE, np.array(sorted(self._checksums), np.uint32))


def _checksums(document: GoldDocument) -> set[int]:
    marks = (fingerprint(document.text[start:end]) for start, end in document.sentences)
    return {zlib.crc32(mark.encode()) for mark in marks if mark}
