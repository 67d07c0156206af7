"""Commands that make and score models and lexicons."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import minerai
from minerai.cli import options, render
from minerai.records import Device
from minerai.relations import TASKS

DeviceOption = Annotated[Device | None, Option(help="[default: cuda if there is one]")]


def train(
    recipe: Annotated[Path, Argument(help="A TOML recipe, such as jobs/default.toml.")],
    corpora: Annotated[Path, Option(metavar="DIR", help="The folder that the recipe's paths start from.")],
    out: Annotated[Path, Option(metavar="BUNDLE", help="The bundle's folder. Checkpoints go beside it.")],
    device: DeviceOption = None,
    quiet: options.Quiet = False,
    store: options.UnusedStore = None,
) -> None:
    """Train a bundle. Stop it at any time; the same command goes on from the last checkpoint."""
    report = minerai.train(recipe, corpora, out, device=device, progress=not quiet)
    for name, count in report.dropped.items():
        if count:
            render.note(f"{name}: left out {count:,} documents that are also in a test or dev split.")
    for path, evaluation in report.scores:
        print(f"{evaluation.task}{', end to end,' * evaluation.end_to_end} on {path}: F1 {evaluation.f1:.1f}")
    render.note(f"Wrote {report.bundle}. Its checkpoints in {report.checkpoints} may be deleted.")


def evaluate(
    paths: Annotated[
        list[Path], Argument(metavar="PATH...", help="Splits of a corpus, such as chemprot/test.")
    ],
    task: Annotated[str, Option(help=f"{', '.join(TASKS)}, entities or linking.")],
    end_to_end: Annotated[
        bool, Option("--end-to-end", help="Use predicted entities, not gold ones.")
    ] = False,
    as_json: options.Json = False,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the precision-recall curve (PNG, SVG, PDF).")
    ] = None,
    folds: Annotated[
        int | None, Option(help="Cross-validate --recipe by document, instead of scoring a bundle.")
    ] = None,
    recipe: Annotated[Path | None, Option(metavar="FILE", help="What to train for each fold.")] = None,
    corpora: Annotated[
        Path, Option(metavar="DIR", help="The folder that the recipe's paths start from.")
    ] = Path(),
    device: DeviceOption = None,
    models: options.Models = None,
    lexicon: options.Lexicon = None,
    precision: options.PrecisionOption = None,
    store: options.UnusedStore = None,
) -> None:
    """Score a bundle on an annotated corpus, from 0 to 100."""
    if folds is not None and recipe:
        evaluation = minerai.cross_validate(
            task,
            *paths,
            folds=folds,
            recipe=recipe,
            corpora=corpora,
            end_to_end=end_to_end,
            device=device,
            progress=True,
        )
    elif folds is not None or recipe:
        raise minerai.UsageError(
            "--folds and --recipe go together: each fold trains anew. See jobs/folds.toml."
        )
    else:
        evaluation = minerai.evaluate(
            task, *paths, end_to_end=end_to_end, models=models, lexicon=lexicon, precision=precision
        )
    if evaluation.seen_in_training:
        render.note(
            f"Scores are inflated: the bundle saw {evaluation.seen_in_training:,} of these documents."
        )
    if as_json:
        print(evaluation.model_dump_json())
    else:
        render.evaluation_tables(evaluation)
    if plot:
        minerai.plot_precision_recall(evaluation, plot)


def build(
    inputs: Annotated[
        list[Path], Argument(metavar="INPUT...", help="MeSH XML, HGNC, OBO, MRCONSO.RRF or your table.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The lexicon to write.")],
    base: Annotated[str | None, Option(metavar="LEXICON", help="A lexicon to extend, or `default`.")] = None,
    store: options.UnusedStore = None,
) -> None:
    """Compile vocabularies into a lexicon."""
    report = minerai.build_lexicon(*inputs, out=out, base=base)
    render.note(
        f"Wrote {out}: {report.names:,} names of {report.chemicals:,} chemicals, {report.genes:,} genes, "
        f"{report.diseases:,} diseases and {report.others:,} other concepts."
    )
    if report.unmatched:
        render.note(f"Left out {report.unmatched:,} entries that name a concept which no input defines.")


COMMANDS = (train, evaluate)
GROUPS = {"vocab": ("Build lexicons for linking.", [build])}
