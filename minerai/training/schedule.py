"""The order of a whole run's batches, fixed by the seed, so that resuming is only skipping ahead."""

from collections.abc import Iterator, Mapping
from math import ceil
from typing import NamedTuple

import numpy as np

from minerai.errors import UsageError
from minerai.models.pieces import Ints
from minerai.training.examples import UNKNOWN_TAG, Examples
from minerai.training.recipe import Recipe


class Batch(NamedTuple):
    corpus: str
    sentences: Ints


def plan_batches(recipe: Recipe, corpora: Mapping[str, Examples]) -> list[Batch]:
    """Every corpus is spread evenly over the run, so that none is last seen long before the end."""
    random = np.random.default_rng(recipe.seed)
    timed: list[tuple[float, Batch]] = []
    for name, examples in corpora.items():
        lengths, pair_counts, corpus = examples.pieces.lengths, examples.pair_counts, recipe.corpora[name]
        tagged_pieces = np.concatenate([[0], (examples.tags != UNKNOWN_TAG).any(axis=1).cumsum()])
        tagged = tagged_pieces[examples.pieces.starts + lengths] > tagged_pieces[examples.pieces.starts]
        drawn = _passes(np.flatnonzero(pair_counts), corpus.epochs, random)
        tagging = _passes(np.flatnonzero((pair_counts == 0) & tagged), corpus.tagging_epochs, random)
        # Both kinds of sentence share batches; one round is one pass over the more often repeated kind.
        rounds = ceil(max(corpus.epochs, corpus.tagging_epochs, 1))
        batches = [
            Batch(name, sentences)
            for parts in zip(np.array_split(drawn, rounds), np.array_split(tagging, rounds), strict=True)
            for sentences in _by_length(np.concatenate(parts), lengths, recipe.batch_pieces, random)
        ]
        timed += [((index + random.random()) / len(batches), batch) for index, batch in enumerate(batches)]
    if not timed:
        raise UsageError("The recipe leaves nothing to train on. Check its corpora, tasks and epochs.")
    return [batch for _, batch in sorted(timed, key=lambda entry: entry[0])]


def _passes(sentences: Ints, epochs: float, random: np.random.Generator) -> Ints:
    shuffled = [random.permutation(sentences) for _ in range(ceil(epochs))]
    return np.concatenate([sentences[:0], *shuffled])[: round(epochs * len(sentences))]


def _by_length(sentences: Ints, lengths: Ints, budget: int, random: np.random.Generator) -> Iterator[Ints]:
    ordered = sentences[np.argsort(lengths[sentences] + random.random(len(sentences)))]
    batches, start = [], 0
    for end in range(1, len(ordered) + 1):
        if end == len(ordered) or (end + 1 - start) * (lengths[ordered[end]] + 2) > budget:
            batches.append(ordered[start:end])
            start = end
    return (batches[index] for index in random.permutation(len(batches)))
