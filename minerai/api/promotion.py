"""Choosing the bundle that a store mines with."""

from pathlib import Path

from minerai.errors import UsageError
from minerai.places import reporting_s3_faults
from minerai.records import Precision
from minerai.settings import load_settings
from minerai.store import models as kept
from minerai.store.folder import StoreFolder
from minerai.store.models import KeptBundle, ModelHistory
from minerai.training.metrics import NOISE
from minerai.training.verdict import Verdict


@reporting_s3_faults()
def promote(
    bundle: str | Path,
    corpora: str | Path,
    *,
    recipe: str | Path | None = None,
    margin: float = NOISE,
    precision: Precision | None = None,
    store: str | Path | None = None,
    progress: bool = False,
) -> Verdict:
    """Make a bundle the store's current one, unless the verdict has objections.

    The dev sets are those of `recipe`, or else those that the bundle was trained with. No task's F1 on them
    may fall by more than `margin`.
    """
    from minerai.linking.lexicon import Lexicon
    from minerai.mining.miner import Miner
    from minerai.models.bundle import Bundle
    from minerai.training.gate import compare
    from minerai.training.recipe import load_recipe, recorded_corpora

    if not 0 <= margin <= 100:
        raise UsageError(f"The margin is in points of F1, from 0 to 100, and {margin:g} is not.")
    settings = load_settings(precision=precision, store=store)
    folder = StoreFolder.at(settings.store)
    replacing = kept.read_history(folder).current
    current, candidate = Bundle.open(kept.files_of(folder, replacing)), Bundle.open(bundle)
    verdict = Verdict(
        current=current.manifest.id, candidate=candidate.manifest.id, margin=margin, comparisons=[]
    )
    name = kept.folder_name(candidate.folder)
    if name == (replacing.folder if replacing else kept.folder_name(current.folder)):
        return verdict.model_copy(update={"already_current": True})
    dev_sets = load_recipe(Path(recipe)) if recipe else recorded_corpora(candidate.folder)
    # The gate links nothing, and so would let a bundle through that cannot mine.
    Lexicon.load(candidate.lexicon)
    before, after = (Miner(one, precision=settings.precision) for one in (current, candidate))
    verdict.comparisons = compare(before, after, dev_sets, Path(corpora), margin, progress=progress)
    if verdict.passed:
        scores = {one.task: one.candidate for one in verdict.comparisons if one.candidate is not None}
        entry = KeptBundle(id=verdict.candidate, folder=name, origin=str(candidate.folder), scores=scores)
        kept.make_current(folder, candidate.folder, entry, replacing=replacing)
    return verdict


@reporting_s3_faults()
def rollback(store: str | Path | None = None) -> ModelHistory:
    """Undo the last promotion that still stands. Undoing the first brings back the shipped bundle."""
    return kept.roll_back(StoreFolder.at(load_settings(store=store).store))


@reporting_s3_faults()
def model_history(store: str | Path | None = None) -> ModelHistory:
    """A store's promotions and rollbacks, and so its current bundle."""
    folder = StoreFolder.at(load_settings(store=store).store)
    folder.check()
    return kept.read_history(folder)
