"""Cross-validation by document, with a network trained afresh for each fold."""

from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from minerai.errors import UsageError
from minerai.models.bundle import Bundle
from minerai.training.corpora.document import GoldDocument
from minerai.training.evaluation import check_annotated, summarise_relations
from minerai.training.fitting import fit, torch_predictor
from minerai.training.metrics import Evaluation, Outcomes
from minerai.training.overlap import OverlapGuard, SeenSentences
from minerai.training.recipe import ENTITIES, Corpus, Recipe
from minerai.training.runners import Runner
from minerai.training.scoring import relation_outcomes
from minerai.training.splits import cut_splits, read_corpora

_FOLDS = "the other folds"


def make_folds(documents: list[GoldDocument], count: int, seed: int) -> list[list[GoldDocument]]:
    """Sentences of one document, which some corpora list apart, stay together."""
    ids = sorted({document.id for document in documents})
    if not 2 <= count <= len(ids):
        raise UsageError(f"Choose from 2 to {len(ids)} folds: the corpus has {len(ids)} documents.")
    Random(seed).shuffle(ids)
    fold_of = {id_: place % count for place, id_ in enumerate(ids)}
    return [[document for document in documents if fold_of[document.id] == fold] for fold in range(count)]


def cross_validate(
    task: str,
    documents: list[GoldDocument],
    count: int,
    recipe: Recipe,
    corpora: Path,
    run: Runner,
    *,
    end_to_end: bool,
) -> Evaluation:
    """The folds' predictions, pooled. The recipe's own corpora are trained on too, less these documents."""
    check_annotated(documents, task)
    if recipe.start and (seen := SeenSentences(Bundle.open(recipe.start).folder).count_among(documents)):
        raise UsageError(
            f"The bundle {recipe.start!r} was trained on {seen} of these documents, "
            "so the folds would not be unseen. Remove `start` from the recipe."
        )
    read, tests = read_corpora(recipe, corpora)
    guard = OverlapGuard([*tests, *documents])
    others = {name: guard.clean(of_corpus) for name, of_corpus in read.items()}
    own = Corpus(
        train=[_FOLDS],
        epochs=recipe.fold_epochs,
        tagging_epochs=recipe.fold_epochs * end_to_end,
        tags=end_to_end,
    )
    tasks = [*(recipe.tasks or ()), task, *[ENTITIES] * end_to_end] if recipe.tasks is not None else None
    recipe = recipe.model_copy(update={"corpora": recipe.corpora | {_FOLDS: own}, "tasks": tasks})
    outcomes = Outcomes()
    for fold in make_folds(documents, count, recipe.seed):
        splits = cut_splits(others | {_FOLDS: documents}, fold, recipe.dev_share)
        with TemporaryDirectory() as work:
            network, _ = fit(recipe, splits, corpora, Path(work), run)
        outcomes += relation_outcomes(torch_predictor(network), fold, task, end_to_end=end_to_end)
    return summarise_relations(task, task, outcomes, end_to_end=end_to_end)
