"""The models' whole pass over documents: mentions first, then the pairs that they form."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from minerai.errors import UsageError
from minerai.mining.entities import Tagged, settle_mentions
from minerai.models.pairs import make_entities
from minerai.models.predictor import Encoded, Predictor
from minerai.models.runtime import DeviceFullError
from minerai.models.tags import decode_spans
from minerai.relations import ENTITY_TYPES, TASKS, RelationClass

MAX_PAIR_WORK = 60_000_000
"""For one document: mentions squared times word pieces, summed over its sentences."""


class Related(NamedTuple):
    head: str
    subject: int
    object: int
    """Indexes of the document's mentions."""
    relation: RelationClass
    score: float


class Extracted(NamedTuple):
    mentions: list[Tagged]
    relations: list[Related]
    refusal: str | None = None


def extract(
    predictor: Predictor,
    documents: Sequence[Sequence[str]],
    thresholds: dict[str, float],
    given: Sequence[Sequence[Tagged]] | None = None,
) -> Iterator[Extracted]:
    """One result for each document of sentences, from the heads in `thresholds`.

    `given` replaces the tagger's mentions; they must be in text order.
    """
    if given is None and not predictor.manifest.tagger_trained:
        raise UsageError(
            "This bundle's tagger was never trained, so it can only be scored with gold entities."
        )
    ends, start = np.cumsum([0, *(sum(map(len, sentences)) for sentences in documents)]), 0
    while start < len(documents):
        chunk = slice(start, max(start + 1, int(ends.searchsorted(ends[start] + predictor.sizes.characters))))
        try:
            results = _extract_chunk(
                predictor, documents[chunk], thresholds, None if given is None else given[chunk]
            )
        except DeviceFullError:
            if predictor.shrink():
                continue
            raise
        yield from results
        start = chunk.stop


def _extract_chunk(
    predictor: Predictor,
    documents: Sequence[Sequence[str]],
    thresholds: dict[str, float],
    given: Sequence[Sequence[Tagged]] | None,
) -> list[Extracted]:
    encoded = predictor.encode(
        predictor.piece_maker.split([text for sentences in documents for text in sentences])
    )
    firsts = np.cumsum([0, *map(len, documents)]).tolist()
    mentions = _tag(encoded, documents, firsts) if given is None else given
    results = [
        _unless_crowded(list(found), encoded, first) for found, first in zip(mentions, firsts, strict=False)
    ]
    owners = [(result, index) for result in results for index in range(len(result.mentions))]
    entities = make_entities(
        encoded.pieces,
        (
            (
                first + one.sentence,
                (one.start, one.end),
                one.type,
                sentences[one.sentence][one.start : one.end],
            )
            for result, sentences, first in zip(results, documents, firsts, strict=False)
            for one in result.mentions
        ),
    )
    for head, threshold in thresholds.items():
        classes = TASKS[predictor.manifest.heads[head].task].classes
        decisions = predictor.relate(encoded, entities, head)
        kept = (array[decisions.scores >= threshold].tolist() for array in decisions)
        for (subject, object_), class_, score in zip(*kept, strict=True):
            result, index = owners[subject]
            result.relations.append(Related(head, index, owners[object_][1], classes[class_], score))
    return results


def _tag(encoded: Encoded, documents: Sequence[Sequence[str]], firsts: list[int]) -> list[list[Tagged]]:
    pieces = encoded.pieces
    spans = decode_spans(encoded.tags, pieces)
    sentence = np.repeat(np.arange(len(pieces.lengths)), pieces.lengths)[spans.start]
    owner = np.searchsorted(firsts, sentence, side="right") - 1
    columns = (
        owner,
        sentence,
        pieces.offsets[spans.start, 0],
        pieces.offsets[spans.end - 1, 1],
        spans.layer,
        spans.score,
    )
    tagged: list[list[Tagged]] = [[] for _ in documents]
    for document, index, start, end, layer, score in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        tagged[document].append(Tagged(index - firsts[document], start, end, ENTITY_TYPES[layer], score))
    return [settle_mentions(sentences, found) for sentences, found in zip(documents, tagged, strict=True)]


def _unless_crowded(mentions: list[Tagged], encoded: Encoded, first: int) -> Extracted:
    counts = np.bincount(np.array([one.sentence for one in mentions], np.int64))
    if (counts**2 * encoded.pieces.lengths[first : first + len(counts)]).sum() <= MAX_PAIR_WORK:
        return Extracted(mentions, [])
    return Extracted([], [], f"too many entity pairs to mine: one sentence names {counts.max()} entities")
