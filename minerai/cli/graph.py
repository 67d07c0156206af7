"""Commands that fill a store."""

import sys
from typing import Annotated, cast

import typer
from typer import Argument, Option

import minerai
from minerai.cli import options, render
from minerai.records import STAGES, Source, Stage

_SET_ASIDE = 3
_REJECTS_SHOWN = 10
_KEPT_LEXICON = (
    "A lexicon made by `vocab build`, or `default`. The store keeps it, and links all its text with it."
)


def ingest(
    paths: Annotated[
        list[str] | None, Argument(metavar="PATH...", help="Files, folders or globs, local or on S3.")
    ] = None,
    source: Annotated[Source, Option(case_sensitive=False, help="What the files hold.")] = "medline",
    stage: Annotated[
        list[str] | None, Option(metavar="|".join(STAGES), help="Run only this stage. May be repeated.")
    ] = None,
    lexicon: Annotated[str | None, Option(metavar="FILE", help=_KEPT_LEXICON)] = None,
    store: options.Store = None,
    index: options.Index = None,
    index_name: options.IndexName = None,
    models: options.Models = None,
    precision: options.PrecisionOption = None,
    workers: options.Workers = None,
    engine: options.Engine = None,
    spark_master: options.SparkMaster = None,
    ray_address: options.RayAddress = None,
    gpus_per_actor: options.GpusPerActor = None,
    cluster_wait: options.ClusterWait = None,
    quiet: options.Quiet = False,
) -> None:
    """Read, mine and index files. Stop it at any time; the same command goes on from there."""
    stages = cast(list[Stage], [name.lower() for name in stage or STAGES])
    report = options.graph(locals()).ingest(*paths or (), source=source, lexicon=lexicon, stages=stages)
    relinked = f"; linked {report.relinked:,} again" if report.relinked else ""
    done = {
        "read": f"read {report.files_read:,} of {report.files:,} files",
        "mine": f"mined {report.mined:,} new texts{relinked}",
        "index": f"indexed {report.indexed:,} documents",
    }
    render.note("; ".join(done[name] for name in STAGES if name in stages).capitalize() + ".")
    if report.rejects:
        for reject in report.rejects[:_REJECTS_SHOWN]:
            render.note(f"Set aside: {render.describe_reject(reject)}")
        render.note(f"{len(report.rejects):,} set aside in all. `minerai status` lists them.")
        raise typer.Exit(_SET_ASIDE)


def remine(
    dry_run: Annotated[bool, Option("--dry-run", help="Only say how much there is to do.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
    store: options.Store = None,
    index: options.Index = None,
    index_name: options.IndexName = None,
    models: options.Models = None,
    precision: options.PrecisionOption = None,
    workers: options.Workers = None,
    engine: options.Engine = None,
    spark_master: options.SparkMaster = None,
    ray_address: options.RayAddress = None,
    gpus_per_actor: options.GpusPerActor = None,
    cluster_wait: options.ClusterWait = None,
    quiet: options.Quiet = False,
) -> None:
    """Mine stored text again with new models. It can be stopped and resumed, and pauses for an ingest."""
    graph = options.graph(locals())
    outdated = graph.outdated()
    render.note(f"{outdated:,} documents were mined with other models.")
    if dry_run:
        return
    if outdated and not yes and sys.stdin.isatty():
        typer.confirm("Mine them again?", default=True, abort=True, err=True)
    report = graph.remine()
    reused = f"; reused {report.reused:,} earlier results" if report.reused else ""
    render.note(f"Mined {report.mined:,} texts again{reused}; indexed {report.indexed:,} documents.")


def mine(
    text: Annotated[str, Argument(help="The text, or - for standard input.")],
    models: options.Models = None,
    lexicon: options.Lexicon = None,
    precision: options.PrecisionOption = None,
    store: options.ModelsStore = None,
) -> None:
    """Print a text's mentions and statements as JSON, without storing them."""
    text = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if text == "-" else text
    found = minerai.mine(text, models=models, lexicon=lexicon, precision=precision, store=store)
    print(found.model_dump_json())


def index(
    rebuild: Annotated[bool, Option("--rebuild", help="Start from an empty index.")] = False,
    store: options.Store = None,
    index: options.Index = None,
    index_name: options.IndexName = None,
    models: options.Models = None,
    engine: options.Engine = None,
    spark_master: options.SparkMaster = None,
    cluster_wait: options.ClusterWait = None,
    quiet: options.Quiet = False,
) -> None:
    """Bring the index up to date with the store, without mining."""
    render.note(f"Indexed {options.graph(locals()).index(rebuild=rebuild):,} documents.")


def relink(
    lexicon: Annotated[str, Option(metavar="FILE", help=_KEPT_LEXICON)],
    store: options.Store = None,
    models: options.Models = None,
    workers: options.Workers = None,
    engine: options.Engine = None,
    spark_master: options.SparkMaster = None,
    ray_address: options.RayAddress = None,
    cluster_wait: options.ClusterWait = None,
    quiet: options.Quiet = False,
) -> None:
    """Link the stored mentions with another lexicon, without mining them again."""
    render.note(f"Linked {options.graph(locals()).relink(lexicon).relinked:,} texts again.")


COMMANDS = (ingest, remine, mine, index, relink)
