"""Training and scoring models, and building lexicons."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from minerai.errors import UsageError, needs_extra
from minerai.places import reporting_s3_faults, to_place
from minerai.records import Device, Precision
from minerai.settings import Settings, load_settings
from minerai.store.folder import StoreFolder
from minerai.store.models import chosen_models
from minerai.training.metrics import Evaluation, TrainingReport

if TYPE_CHECKING:
    from minerai.linking.build import LexiconReport
    from minerai.training.recipe import Recipe
    from minerai.training.runners import Runner


@reporting_s3_faults()
def train(
    recipe: str | Path,
    corpora: str | Path,
    out: str | Path,
    *,
    device: Device | None = None,
    workers: int | None = None,
    checkpoints: str | Path | None = None,
    ray_address: str | None = None,
    cluster_wait: float | None = None,
    store: str | Path | None = None,
    progress: bool = False,
) -> TrainingReport:
    """Train the bundle `out`. A run that was stopped goes on from its last checkpoint.

    With `workers`, which is never taken from the settings, that many share the work under Ray Train.
    """
    if ray_address and workers is None:
        raise UsageError("Training uses Ray only with --workers. Add that, or leave out --ray-address.")
    settings = load_settings(workers=workers, ray_address=ray_address, cluster_wait=cluster_wait, store=store)
    loaded = _load_recipe(recipe, settings)
    place = to_place(checkpoints) if checkpoints else None
    with needs_extra("train"):
        from minerai.training.job import train_bundle
        from minerai.training.runners import local_runner

    runner: AbstractContextManager[Runner] = (
        _ray_runner(workers, device, settings, on_s3=not isinstance(place, Path | None), progress=progress)
        if workers
        else nullcontext(local_runner(device, progress=progress))
    )
    return train_bundle(loaded, Path(corpora), Path(out), place, runner, progress=progress)


@contextmanager
def _ray_runner(
    workers: int, device: Device | None, settings: Settings, *, on_s3: bool, progress: bool
) -> Iterator["Runner"]:
    from minerai.ray_session import ray_session
    from minerai.training.runners import threads_each

    cpus = workers * threads_each(workers)
    with ray_session(settings.ray_address, cpus, settings.cluster_wait, on_s3=on_s3) as cluster:
        with needs_extra("ray"):
            from minerai.training.ray_runner import RayRunner

        yield RayRunner(cluster, workers, device, progress)


def _load_recipe(path: str | Path, settings: Settings) -> "Recipe":
    from minerai.training.recipe import load_recipe

    recipe = load_recipe(Path(path))
    if recipe.start == "current":
        recipe.start = str(chosen_models(StoreFolder.at(settings.store), None) or "default")
    return recipe


@reporting_s3_faults()
def evaluate(
    task: str,
    *paths: str | Path,
    end_to_end: bool = False,
    models: str | Path | None = None,
    lexicon: str | Path | None = None,
    precision: Precision | None = None,
    store: str | Path | None = None,
) -> Evaluation:
    """Score a bundle on splits of a corpus. `task` is a relation task, "entities" or "linking"."""
    from minerai.mining.miner import Miner
    from minerai.models.bundle import Bundle
    from minerai.training.evaluation import evaluate_bundle
    from minerai.training.splits import read_once

    if not paths:
        raise UsageError("Name at least one split of a corpus to score on.")
    settings = load_settings(models=models, precision=precision, store=store)
    bundle = Bundle.open(chosen_models(StoreFolder.at(settings.store), settings.models))
    miner = Miner(bundle, Path(lexicon) if lexicon else None, settings.precision)
    return evaluate_bundle(miner, task, read_once(map(Path, paths)), end_to_end=end_to_end)


@reporting_s3_faults()
def cross_validate(
    task: str,
    *paths: str | Path,
    folds: int,
    recipe: str | Path,
    corpora: str | Path = ".",
    end_to_end: bool = False,
    device: Device | None = None,
    store: str | Path | None = None,
    progress: bool = False,
) -> Evaluation:
    """Score a recipe on a relation task by k-fold cross-validation over the documents of these splits."""
    from minerai.training.splits import read_once

    loaded, documents = _load_recipe(recipe, load_settings(store=store)), read_once(map(Path, paths))
    with needs_extra("train"):
        from minerai.training import folds as folding
        from minerai.training.runners import local_runner

    run = local_runner(device, progress=progress)
    return folding.cross_validate(task, documents, folds, loaded, Path(corpora), run, end_to_end=end_to_end)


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
