"""Training and scoring models, and building lexicons."""

from pathlib import Path
from typing import TYPE_CHECKING

from minerai.errors import UsageError, needs_extra
from minerai.records import Device, Precision
from minerai.settings import load_settings
from minerai.training.metrics import Evaluation, TrainingReport

if TYPE_CHECKING:
    from minerai.linking.build import LexiconReport


def train(
    recipe: str | Path,
    corpora: str | Path,
    out: str | Path,
    *,
    device: Device | None = None,
    progress: bool = False,
) -> TrainingReport:
    """Train the bundle `out`. A run that was stopped goes on from its last checkpoint."""
    from minerai.training.recipe import load_recipe

    loaded = load_recipe(Path(recipe))
    with needs_extra("train"):
        from minerai.training.job import train_bundle

    return train_bundle(loaded, Path(corpora), Path(out), device=device, progress=progress)


def evaluate(
    task: str,
    *paths: str | Path,
    end_to_end: bool = False,
    models: str | Path | None = None,
    lexicon: str | Path | None = None,
    precision: Precision | None = None,
) -> Evaluation:
    """Score a bundle on splits of a corpus. `task` is a relation task, "entities" or "linking"."""
    from minerai.mining.miner import Miner
    from minerai.models.bundle import Bundle
    from minerai.training.evaluation import evaluate_bundle
    from minerai.training.splits import read_once

    if not paths:
        raise UsageError("Name at least one split of a corpus to score on.")
    settings = load_settings(models=models, precision=precision)
    miner = Miner(Bundle.open(settings.models), Path(lexicon) if lexicon else None, settings.precision)
    return evaluate_bundle(miner, task, read_once(map(Path, paths)), end_to_end=end_to_end)


def cross_validate(
    task: str,
    *paths: str | Path,
    folds: int,
    recipe: str | Path,
    corpora: str | Path = ".",
    end_to_end: bool = False,
    device: Device | None = None,
    progress: bool = False,
) -> Evaluation:
    """Score a recipe on a relation task by k-fold cross-validation over the documents of these splits."""
    from minerai.training.recipe import load_recipe
    from minerai.training.splits import read_once

    loaded, documents = load_recipe(Path(recipe)), read_once(map(Path, paths))
    with needs_extra("train"):
        from minerai.training import folds as folding

    return folding.cross_validate(
        task, documents, folds, loaded, Path(corpora), end_to_end=end_to_end, device=device, progress=progress
    )


def plot_precision_recall(evaluation: Evaluation, path: str | Path) -> None:
    """Write the curve as PNG, SVG or PDF, by the file's extension."""
    with needs_extra("train"):
        from minerai.training.plot import plot_curve

    plot_curve(evaluation, Path(path))


def build_lexicon(*inputs: str | Path, out: str | Path, base: str | Path | None = None) -> "LexiconReport":
    """Compile vocabularies into a lexicon. `base` is a lexicon to extend; "default" is the bundle's."""
    from minerai.linking import build
    from minerai.models.bundle import Bundle

    if base == "default":
        base = Bundle.open(load_settings().models).lexicon
    return build.build_lexicon([Path(path) for path in inputs], Path(out), base=Path(base) if base else None)
