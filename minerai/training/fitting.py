"""From corpora to a trained network with its thresholds."""

from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from transformers import CONFIG_NAME

from minerai.errors import UsageError
from minerai.models.bundle import Bundle
from minerai.models.manifest import TrainingCorpus
from minerai.models.network import Network
from minerai.models.predictor import Predictor
from minerai.models.torch_runtime import TorchRuntime
from minerai.places import Place, copy_to, local_copy, make_folder
from minerai.relations import Task
from minerai.training.alignment import sentence_texts
from minerai.training.examples import UNKNOWN_TAG, heads_of, make_examples
from minerai.training.metrics import MIN_DEV_ITEMS, Outcomes, RunSummary, best_threshold
from minerai.training.recipe import ENTITIES, Recipe
from minerai.training.runners import Runner
from minerai.training.schedule import plan_batches
from minerai.training.scoring import relation_outcomes
from minerai.training.splits import Splits
from minerai.training.start import start_network
from minerai.training.trainer import Course
from minerai.training.vocabulary import adapt_vocabulary, read_unlabelled

_THRESHOLDS = [step / 20 for step in range(4, 16)]


def fit(
    recipe: Recipe, splits: Splits, corpora: Path, work: Place, run: Runner
) -> tuple[Network, RunSummary]:
    """`work` keeps what a stopped run resumes from."""
    heads = {
        name: heads_of(corpus, splits.train[name], recipe.tasks) for name, corpus in recipe.corpora.items()
    }
    tasks = {head: task for of_corpus in heads.values() for head, task in of_corpus.items()}
    if unknown := set(recipe.tasks or ()) - {ENTITIES, *tasks}:
        raise UsageError(f"No corpus in the recipe has the task {min(unknown)!r}.")
    make_folder(work)
    network = start_network(recipe, _origin(recipe, splits, corpora, work), tasks)
    examples = {
        name: make_examples(
            splits.train[name], network.piece_maker, heads[name], tags=corpus.tags and recipe.trains_tagger
        )
        for name, corpus in recipe.corpora.items()
    }
    batches = plan_batches(recipe, examples)
    used = {batch.corpus for batch in batches}
    taught = {head for name in used for head in heads[name]}
    taught |= {ENTITIES for name in used if (examples[name].tags != UNKNOWN_TAG).any()}
    trained = {*network.manifest.heads, *[ENTITIES] * network.manifest.tagger_trained}
    if recipe.start and not recipe.freeze_encoder and (stale := trained - taught):
        raise UsageError(
            f"The encoder would change under {', '.join(sorted(stale))}, which no corpus here trains. "
            "Set freeze_encoder = true, or add corpora for them."
        )
    network.manifest.tagger_trained |= ENTITIES in taught
    summary = run(Course(network, recipe, examples, batches, work / "checkpoint.pt"))
    _choose_thresholds(network, recipe, splits, heads)
    network.manifest.pretrained = network.manifest.pretrained or recipe.encoder
    network.manifest.trained_on = network.manifest.trained_on + [
        credit
        for name, corpus in recipe.corpora.items()
        if name in used
        and (credit := TrainingCorpus(name=name, documents=len(splits.train[name]), terms=corpus.terms))
        not in network.manifest.trained_on
    ]
    return network, summary


def torch_predictor(network: Network) -> Predictor:
    return Predictor(network.manifest, network.piece_maker, TorchRuntime(network))


def _origin(recipe: Recipe, splits: Splits, corpora: Path, work: Place) -> Bundle | str | Path:
    if recipe.start:
        return Bundle.open(recipe.start)
    if not recipe.vocabulary:
        return recipe.encoder
    if not ((adapted := work / "encoder") / CONFIG_NAME).exists():
        labelled = (" ".join(sentence_texts(one)) for one in chain.from_iterable(splits.train.values()))
        texts = [*read_unlabelled(corpora / recipe.vocabulary.text, splits.guard), *dict.fromkeys(labelled)]
        torch.manual_seed(recipe.seed)
        with TemporaryDirectory() as scratch:
            adapt_vocabulary(recipe.encoder, texts, recipe.vocabulary.size, Path(scratch))
            # The configuration goes last, as the sign that the rest is there.
            for file in sorted(Path(scratch).iterdir(), key=lambda file: file.name == CONFIG_NAME):
                copy_to(file, adapted / file.name)
    return local_copy(adapted)


def _choose_thresholds(
    network: Network, recipe: Recipe, splits: Splits, heads: dict[str, dict[str, Task]]
) -> None:
    """A head with too few dev relations to choose by keeps the threshold that it has."""
    predictor = torch_predictor(network)
    for head, settings in network.manifest.heads.items():
        outcomes = Outcomes()
        for name, corpus in recipe.corpora.items():
            if head in heads[name] and (corpus.calibrates is None or head in corpus.calibrates):
                outcomes += relation_outcomes(predictor, splits.dev[name], head)
        if len(outcomes.gold) >= MIN_DEV_ITEMS:
            settings.threshold = best_threshold(outcomes, _THRESHOLDS)
