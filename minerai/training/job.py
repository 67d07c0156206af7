"""`minerai train`: a recipe in, a whole bundle out."""

import shutil
from contextlib import AbstractContextManager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from minerai.errors import UsageError
from minerai.identity import content_id
from minerai.linking.lexicon import Lexicon
from minerai.mining.miner import Miner
from minerai.models.bundle import LEXICON, MANIFEST, MODEL_CARD, Bundle
from minerai.models.saving import save_network
from minerai.places import Place
from minerai.training.alignment import sentence_texts
from minerai.training.card import model_card
from minerai.training.corpora import read_corpus
from minerai.training.evaluation import evaluate_bundle
from minerai.training.fitting import fit
from minerai.training.metrics import TrainingReport
from minerai.training.overlap import SeenSentences
from minerai.training.recipe import Recipe, record_corpora
from minerai.training.runners import Runner
from minerai.training.splits import Splits, cut_splits, read_corpora


def train_bundle(
    recipe: Recipe,
    corpora: Path,
    out: Path,
    checkpoints: "Place | None",
    runner: AbstractContextManager[Runner],
    *,
    progress: bool,
) -> TrainingReport:
    """`runner` is entered only for the training itself, once the recipe and its corpora have been read."""
    out = out.resolve()
    if out.exists() and not (out / MANIFEST).exists() and (out.is_file() or any(out.iterdir())):
        raise UsageError(f"{out} exists and is not a bundle. Name another folder with --out.")
    earlier = Bundle.open(recipe.start)
    if earlier.folder.resolve() == out:
        raise UsageError(f"{out} is the bundle that training starts from. Name another folder with --out.")
    splits = cut_splits(*read_corpora(recipe, corpora), recipe.dev_share)
    work = (checkpoints or out.with_name(f"{out.name}.checkpoints")) / run_id(recipe, splits, earlier)
    out.parent.mkdir(parents=True, exist_ok=True)
    with runner as run:
        network, summary = fit(recipe, splits, corpora, work, run)

    # Built aside and moved into place, so that `out` is never half a bundle.
    with TemporaryDirectory(prefix=f".{out.name}-", dir=out.parent) as scratch:
        folder = Path(scratch, "bundle")
        save_network(network, folder)
        shutil.copyfile(earlier.lexicon, folder / LEXICON)
        seen = SeenSentences(earlier.folder if recipe.start else None)
        seen.add(chain.from_iterable(splits.train.values()))
        seen.save(folder)
        record_corpora(recipe, folder)
        miner = Miner(Bundle.open(folder))
        scores = [
            (
                test.path,
                evaluate_bundle(
                    miner, test.task, read_corpus(corpora / test.path), end_to_end=test.end_to_end
                ),
            )
            for test in tqdm(recipe.tests, desc="scoring", disable=not (progress and recipe.tests))
        ]
        card = model_card(miner.bundle.manifest, scores, Lexicon.load(miner.lexicon).credits)
        (folder / MODEL_CARD).write_text(card, "utf-8")
        if out.exists():
            # Only the earlier bundle's own files are replaced.
            for other in out.iterdir():
                if not (folder / other.name).exists() and other.suffix != ".safetensors":
                    (shutil.copytree if other.is_dir() else shutil.copy2)(other, folder / other.name)
            out.rename(Path(scratch, "replaced"))
        folder.rename(out)
    return TrainingReport(
        **dict(summary), bundle=out, checkpoints=str(work), dropped=splits.dropped, scores=scores
    )


def run_id(recipe: Recipe, splits: Splits, earlier: Bundle) -> str:
    """A checkpoint is resumed only by a run of the same recipe on the same data."""
    settings = recipe.model_dump_json(
        exclude={"tests": True, "corpora": {"__all__": {"terms", "calibrates"}}}
    )
    data = [
        content_id(
            sentence_texts(one),
            one.entities,
            [
                sorted((pair, sorted(classes)) for pair, classes in task.listed.items())
                for task in one.relations
            ],
        )
        for one in chain.from_iterable(splits.train.values())
    ]
    return content_id(settings, recipe.chooses_heads, recipe.start and earlier.manifest.id, data)
