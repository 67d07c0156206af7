"""Precision, recall and F1 over sets of labelled items, from 0 to 100."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel

from minerai.relations import NO_RELATION

# F1 is nearly flat in the threshold, and on a few hundred dev relations one point is chance.
NOISE = 1.0
MIN_DEV_ITEMS = 30
"""With fewer gold relations or mentions than this, a dev set decides nothing."""

Item = tuple[Hashable, str]
"""A thing, such as a pair or a span, and a label for it."""


class ClassScore(BaseModel):
    precision: float
    recall: float
    f1: float
    gold: int
    predicted: int


class Evaluation(BaseModel):
    task: str
    end_to_end: bool = False
    precision: float
    recall: float
    f1: float
    """Micro-averaged over the scored positive classes."""
    macro_f1: float
    """The mean of the classes' F1. For `ppi` the negative class counts too, as in the Ad-MTL paper."""
    accuracy: float | None = None
    """Linking only: the share of gold mentions given the right concept, which is also the recall."""
    documents: int
    seen_in_training: int = 0
    """Documents that the bundle was trained on. If there are any, the scores flatter it."""
    classes: dict[str, ClassScore]
    confusion: dict[str, dict[str, int]]
    """Gold label, then predicted label."""
    curve: list[tuple[float, float, float]] = []
    """Threshold, precision and recall."""


class WorkerSummary(BaseModel):
    batches: int
    """That it trained on since it last started."""
    weights: str
    """A checksum of the weights that it ended with."""


class RunSummary(BaseModel):
    loss: float
    """The mean over the last tenth of the batches."""
    workers: list[WorkerSummary]


class TrainingReport(RunSummary):
    bundle: Path
    checkpoints: str
    """A folder, or an s3:// URL."""
    dropped: dict[str, int]
    """By corpus, the documents that the overlap guard kept out of training."""
    scores: list[tuple[str, Evaluation]]
    """Each of the recipe's tests, after its path."""


@dataclass
class Outcomes:
    """What the gold standard and a model say of some documents."""

    documents: int = 0
    gold: set[Item] = field(default_factory=set)
    scores: dict[Item, float] = field(default_factory=dict)
    """Every item that the model weighed, kept or not."""
    predicted: set[Item] = field(default_factory=set)
    candidates: set[Hashable] = field(default_factory=set)
    """Every thing that could have had a label, from which the true negatives are counted."""

    def __iadd__(self, other: "Outcomes") -> "Outcomes":
        self.documents += other.documents
        self.gold |= other.gold
        self.scores |= other.scores
        self.predicted |= other.predicted
        self.candidates |= other.candidates
        return self

    def above(self, threshold: float) -> set[Item]:
        return {item for item, score in self.scores.items() if score >= threshold}


def score(gold: set[Item], predicted: set[Item]) -> ClassScore:
    right = 100 * len(gold & predicted)
    return ClassScore(
        precision=round(right / max(len(predicted), 1), 2),
        recall=round(right / max(len(gold), 1), 2),
        f1=round(2 * right / max(len(gold) + len(predicted), 1), 2),
        gold=len(gold),
        predicted=len(predicted),
    )


def summarise(task: str, outcomes: Outcomes, *, negative_class: bool = False) -> Evaluation:
    gold, predicted = outcomes.gold, outcomes.predicted
    overall = score(gold, predicted)
    things = outcomes.candidates | {thing for thing, _ in gold | predicted}
    gold, predicted = _with_negatives(gold, things), _with_negatives(predicted, things)
    labels = sorted({label for _, label in gold | predicted if negative_class or label != NO_RELATION})
    classes = {label: score(_labelled(gold, label), _labelled(predicted, label)) for label in labels}
    curve = [(step / 50, score(outcomes.gold, outcomes.above(step / 50))) for step in range(1, 50)]
    return Evaluation(
        task=task,
        precision=overall.precision,
        recall=overall.recall,
        f1=overall.f1,
        macro_f1=round(fmean([one.f1 for one in classes.values()] or [0]), 2),
        documents=outcomes.documents,
        classes=classes,
        confusion=_confusion(gold, predicted),
        curve=[(threshold, point.precision, point.recall) for threshold, point in curve if point.predicted],
    )


def best_threshold(outcomes: Outcomes, choices: Sequence[float]) -> float:
    """The choice nearest to a half whose F1 is within noise of the best."""
    f1 = {choice: score(outcomes.gold, outcomes.above(choice)).f1 for choice in choices}
    return min(
        (choice for choice in choices if f1[choice] >= max(f1.values()) - NOISE),
        key=lambda choice: abs(choice - 0.5),
    )


def _labelled(items: set[Item], label: str) -> set[Item]:
    return {item for item in items if item[1] == label}


def _with_negatives(items: set[Item], things: set[Hashable]) -> set[Item]:
    return items | {(thing, NO_RELATION) for thing in things - {thing for thing, _ in items}}


def _confusion(gold: set[Item], predicted: set[Item]) -> dict[str, dict[str, int]]:
    """Each gold item counts once; a second gold label of a thing counts against the one prediction."""
    said: dict[Hashable, str] = dict(sorted(predicted, key=lambda item: item[1]))
    cells = Counter((label, label if (thing, label) in predicted else said[thing]) for thing, label in gold)
    labels = sorted({label for cell in cells for label in cell})
    return {row: {column: cells[row, column] for column in labels} for row in labels}
