"""Runs the network over many sentences, in batches that cannot change any one sentence's result.

Only sentences of the same length share a batch, and a pair's window is padded to a length that
depends on that pair alone, so every sum is taken in the same order whatever else is in the batch.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from minerai.models.manifest import Manifest
from minerai.models.pairs import Entities, WindowMaker, candidate_pairs
from minerai.models.pieces import Floats, Ints, PieceMaker, Pieces
from minerai.models.runtime import BATCH_SIZES, BatchSizes, Runtime
from minerai.models.tags import TAGS
from minerai.relations import ENTITY_TYPES, TASKS, Task

_SMALLEST_BATCH_PIECES = 64
_STEP_MULTIPLE = 4


class Encoded(NamedTuple):
    pieces: Pieces
    states: Floats
    tags: Floats


class Decisions(NamedTuple):
    """For each candidate pair, its likeliest relation, however unlikely that is."""

    pairs: Ints
    classes: Ints
    """Indexes of the task's `classes`."""
    scores: Floats


@dataclass
class Predictor:
    manifest: Manifest
    piece_maker: PieceMaker
    runtime: Runtime
    sizes: BatchSizes = BATCH_SIZES["cpu"]

    def shrink(self) -> bool:
        """Halve every batch from now on, unless they are as small as can help."""
        if shrinks := self.sizes.pieces > _SMALLEST_BATCH_PIECES:
            self.sizes = BatchSizes(*(size // 2 for size in self.sizes))
        return shrinks

    def encode(self, pieces: Pieces) -> Encoded:
        states = np.empty((len(pieces.ids), 0), np.float32)
        tags = np.empty((len(pieces.ids), len(ENTITY_TYPES), TAGS), np.float32)
        for _, sentences in _equal_batches(pieces.lengths, self.sizes.pieces):
            batch_states, batch_tags = self.runtime.encode(self.piece_maker.frame(pieces.take(sentences)))
            if not states.size:
                states = np.empty((len(pieces.ids), batch_states.shape[1]), np.float32)
            at = pieces.of(sentences)
            states[at], tags[at] = batch_states, batch_tags
        return Encoded(pieces, states, tags)

    def relate(self, encoded: Encoded, entities: Entities, head: str) -> Decisions:
        task = TASKS[self.manifest.heads[head].task]
        pairs = candidate_pairs(entities, task)
        probabilities = np.empty((len(pairs), len(task.class_names)), np.float32)
        if len(pairs):
            needed = encoded.pieces.of(np.unique(entities.sentence[pairs[:, 0]]))
            projected = self.runtime.project(head, encoded.states[needed])
            maker = WindowMaker(encoded.pieces, entities, task)
            padded = -(-maker.bounds(pairs)[1] // _STEP_MULTIPLE) * _STEP_MULTIPLE
            for steps, chosen in _equal_batches(padded, self.sizes.steps):
                windows = maker.windows(pairs[chosen], steps)
                windows = windows._replace(places=np.searchsorted(needed, windows.places))
                probabilities[chosen] = np.exp(self.runtime.classify(head, projected, windows))
        return Decisions(pairs, *best_relations(probabilities, task))


def best_relations(probabilities: Floats, task: Task) -> tuple[Ints, Floats]:
    """The likeliest label, scored as the sum of its classes, and the likeliest class within it."""
    labels = np.array([relation.label for relation in task.classes])
    of_class = probabilities[:, 1:]
    of_label = np.stack([of_class[:, labels == label].sum(axis=1) for label in labels], axis=1)
    scores = of_label.max(axis=1)
    return np.where(of_label == scores[:, None], of_class, -1).argmax(axis=1), np.minimum(scores, 1)


def _equal_batches(lengths: Ints, budget: int) -> Iterator[tuple[int, Ints]]:
    for length in np.unique(lengths[lengths > 0]).tolist():
        alike = np.flatnonzero(lengths == length)
        for batch in np.array_split(alike, min(len(alike), -(-len(alike) * length // budget))):
            yield length, batch
