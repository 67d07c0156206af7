"""`minerai models`: commands that choose the bundle that a store mines with."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from minerai.api import promotion
from minerai.cli import options, render
from minerai.errors import MineraiError
from minerai.settings import load_settings
from minerai.store.models import KeptBundle
from minerai.training.metrics import NOISE

Corpora = Annotated[Path, Option(metavar="DIR", help="The folder that the recipe's paths start from.")]


def promote(
    bundle: Annotated[str, Argument(help="A bundle's folder or Hugging Face repository.")],
    corpora: Corpora,
    recipe: Annotated[
        Path | None, Option(metavar="FILE", help="Whose dev sets to use.  [default: the bundle's own]")
    ] = None,
    margin: Annotated[float, Option(help="The points of F1 that a task may lose.")] = NOISE,
    precision: options.PrecisionOption = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
    store: options.Store = None,
) -> None:
    """Make a bundle the store's current one, if it is no worse than that on the dev sets."""
    verdict = promotion.promote(
        bundle, corpora, recipe=recipe, margin=margin, precision=precision, store=store, progress=not quiet
    )
    if as_json:
        print(verdict.model_dump_json())
    elif verdict.comparisons:
        rows = [
            [
                one.task,
                *("-" if cell is None else cell for cell in (one.gold or None, one.current, one.candidate)),
                one.finding,
            ]
            for one in verdict.comparisons
        ]
        render.table([["dev F1", "gold", "current", "candidate", "finding"], *rows])
    if not verdict.passed:
        raise MineraiError(f"{bundle} was not promoted: {'; '.join(verdict.objections)}.")
    if verdict.already_current:
        render.note(f"{bundle} is already the current bundle.")
    else:
        _announce(f"bundle {verdict.candidate}")


def rollback(store: options.Store = None) -> None:
    """Go back to the bundle that the current one replaced. Repeat it to reach the shipped one."""
    _announce(_named(promotion.rollback(store).current))


def list(as_json: options.Json = False, store: options.Store = None) -> None:
    """Show the store's current bundle, and its promotions and rollbacks, the newest first."""
    history = promotion.model_history(store)
    if as_json:
        print(history.model_dump_json())
        return
    print(f"Current: {_named(history.current)}")
    for change in reversed(history.changes):
        line = f"{change.time:%Y-%m-%d %H:%M} UTC  {change.action:8}  {_named(change.bundle)}"
        if change.bundle and change.action == "promote":
            scores = ", ".join(f"{task} {f1:.1f}" for task, f1 in change.bundle.scores.items())
            line += f" from {change.bundle.origin} (dev F1: {scores})"
        print(line)


def _named(bundle: KeptBundle | None) -> str:
    return f"bundle {bundle.id}" if bundle else "the shipped bundle"


def _announce(bundle: str) -> None:
    render.note(f"The store now mines new text with {bundle}. `minerai remine` applies it to stored text.")
    if models := load_settings().models:
        render.note(f"The setting `models` ({models}) overrides that for as long as it is set.")


COMMANDS = (promote, rollback, list)
