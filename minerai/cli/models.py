"""Commands that make and score models and lexicons."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

import minerai
from minerai.cli import options, promotion, render
from minerai.records import Device
from minerai.relations import TASKS

DeviceOption = Annotated[Device | None, Option(help="[default: cuda if there is one]")]


def train(
    context: Context,
    recipe: Annotated[Path, Argument(help="A TOML recipe, such as jobs/default.toml.")],
    corpora: promotion.Corpora,
    out: Annotated[Path, Option(metavar="BUNDLE", help="The bundle's folder.")],
    device: DeviceOption = None,
    workers: Annotated[
        int | None, Option(min=1, help="Share the work under Ray Train. Read from the command line only.")
    ] = None,
    checkpoints: Annotated[
        str | None,
        Option(metavar="DIR", help="A folder or s3:// URL that all workers see.  [default: beside --out]"),
    ] = None,
    ray_address: options.RayAddress = None,
    cluster_wait: options.ClusterWait = None,
    quiet: options.Quiet = False,
    store: Annotated[
        str | None, Option(metavar="DIR", help='The store whose bundle `start = "current"` means.')
    ] = None,
) -> None:
    """Train a bundle. Stop it at any time; the same command goes on from the last checkpoint."""
    report = minerai.train(
        recipe,
        corpora,
        out,
        device=device,
        # Standing values of these two are meant for mining, and must not turn training into a Ray job.
        workers=workers if _typed(context, "workers") else None,
        ray_address=ray_address if _typed(context, "ray_address") else None,
        checkpoints=checkpoints,
        cluster_wait=cluster_wait,
        store=store,
        progress=not quiet,
    )
    if len({worker.weights for worker in report.workers}) > 1:
        render.note(
            "The workers' weights drifted apart, as they may on unlike machines. The first's were kept."
        )
    for name, count in report.dropped.items():
        if count:
            render.note(f"{name}: left out {count:,} documents that are also in a test or dev split.")
    for path, evaluation in report.scores:
        print(f"{evaluation.task}{', end to end,' * evaluation.end_to_end} on {path}: F1 {evaluation.f1:.1f}")
    render.note(f"Wrote {report.bundle}. Its checkpoints in {report.checkpoints} may be deleted.")
    promote = ["promote", str(out), "--corpora", str(corpora), *(["--store", store] if store else [])]
    render.note(f"To mine with it if it is no worse: minerai models {shlex.join(promote)}")


def _typed(context: Context, option: str) -> bool:
    source = context.get_parameter_source(option)
    return source is not None and source.name == "COMMANDLINE"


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
    corpora: promotion.Corpora = Path(),
    device: DeviceOption = None,
    models: options.Models = None,
    lexicon: options.Lexicon = None,
    precision: options.PrecisionOption = None,
    store: options.ModelsStore = None,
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
            store=store,
            progress=True,
        )
    elif folds is not None or recipe:
        raise minerai.UsageError(
            "--folds and --recipe go together: each fold trains anew. See jobs/folds.toml."
        )
    else:
        evaluation = minerai.evaluate(
            task,
            *paths,
            end_to_end=end_to_end,
            models=models,
            lexicon=lexicon,
            precision=precision,
            store=store,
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
GROUPS = {
    "vocab": ("Build lexicons for linking.", [build]),
    "models": ("Choose the bundle that a store mines with.", promotion.COMMANDS),
}
