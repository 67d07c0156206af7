"""Sets a candidate bundle beside the current one, on dev documents that neither was trained on."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from tqdm import tqdm

from minerai.mining.miner import Miner
from minerai.models.bundle import TOKENIZER, Bundle
from minerai.training.corpora.document import GoldDocument
from minerai.training.examples import heads_of
from minerai.training.metrics import MIN_DEV_ITEMS, ClassScore, score
from minerai.training.overlap import SeenSentences
from minerai.training.recipe import ENTITIES, Recipe
from minerai.training.scoring import entity_outcomes, relation_outcomes
from minerai.training.splits import cut_splits, read_corpora
from minerai.training.verdict import Comparison

# Saving a frozen weight again may move the last digit of its int8 scale.
_ROUNDING = 1e-6


def compare(
    current: Miner, candidate: Miner, recipe: Recipe, corpora: Path, margin: float, *, progress: bool
) -> list[Comparison]:
    dev = _dev_sets(recipe, corpora, [current.bundle, candidate.bundle])
    tasks = tqdm(_tasks(current.bundle) | _tasks(candidate.bundle), desc="scoring", disable=not progress)
    return [_compare(current, candidate, task, dev[task], margin) for task in tasks]


def _compare(
    current: Miner, candidate: Miner, task: str, dev: list[GoldDocument], margin: float
) -> Comparison:
    had, has = _tasks(current.bundle).get(task), _tasks(candidate.bundle).get(task)
    if had and had != has:
        return Comparison(task=task, finding="lost")
    after = _score(candidate, task, dev) if dev else score(set(), set())
    if after.gold < MIN_DEV_ITEMS:
        same = had and _is_unchanged(current.bundle, candidate.bundle, task)
        return Comparison(task=task, finding="unchanged" if same else "unscored", gold=after.gold)
    if not had:
        return Comparison(task=task, finding="new", gold=after.gold, candidate=after.f1)
    before = _score(current, task, dev)
    return Comparison(
        task=task,
        finding="falls" if round(before.f1 - after.f1, 2) > margin else "holds",
        gold=after.gold,
        current=before.f1,
        candidate=after.f1,
    )


def _tasks(bundle: Bundle) -> dict[str, str]:
    """By head, with the tagger as one."""
    tagger = {ENTITIES: ENTITIES} if bundle.manifest.tagger_trained else {}
    return tagger | {name: head.task for name, head in bundle.manifest.heads.items()}


def _dev_sets(recipe: Recipe, corpora: Path, bundles: list[Bundle]) -> defaultdict[str, list[GoldDocument]]:
    """By head, pooled over the recipe's corpora."""
    seen = [SeenSentences(bundle.folder) for bundle in bundles]
    dev: defaultdict[str, list[GoldDocument]] = defaultdict(list)
    for name, documents in cut_splits(*read_corpora(recipe, corpora), recipe.dev_share).dev.items():
        for sentences in seen:
            documents = sentences.unseen(documents)
        for head in heads_of(recipe.corpora[name], documents, None):
            dev[head] += documents
        if recipe.corpora[name].tags:
            dev[ENTITIES] += [document for document in documents if document.marked_types]
    return dev


def _score(miner: Miner, task: str, documents: list[GoldDocument]) -> ClassScore:
    if task == ENTITIES:
        outcomes = entity_outcomes(miner.predictor, documents)
    else:
        outcomes = relation_outcomes(miner.predictor, documents, task)
    return score(outcomes.gold, outcomes.predicted)


def _is_unchanged(current: Bundle, candidate: Bundle, task: str) -> bool:
    """Such a head needs no dev set, which lets a user retrain one head without the others' corpora."""
    if current.manifest.heads.get(task) != candidate.manifest.heads.get(task):
        return False
    if (current.folder / TOKENIZER).read_bytes() != (candidate.folder / TOKENIZER).read_bytes():
        return False
    before, after = current.weights(), candidate.weights()
    paths = {name: name.split(".") for name in (*before, *after)}
    own = "tagger" if task == ENTITIES else task
    parts = {path[0] for path in paths.values() if own in path}
    # The discriminator serves training alone.
    foreign = {*current.manifest.heads, *candidate.manifest.heads, "discriminator"} - {own}
    return all(
        name in before
        and name in after
        and (old := before[name]).shape == (new := after[name]).shape
        and np.allclose(old, new, rtol=_ROUNDING, atol=0)
        for name, path in paths.items()
        if path[0] == "encoder" or (path[0] in parts and foreign.isdisjoint(path))
    )
