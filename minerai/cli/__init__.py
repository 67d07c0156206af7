"""The command line: a thin front over the Python API."""

import io
import sys
from typing import Annotated, Any

import typer

from minerai.cli import graph, models, queries
from minerai.errors import MineraiError, UsageError
from minerai.settings import SETTINGS_FILE, Settings, filed_options, standing_options

app = typer.Typer(
    help="Mine MEDLINE into a knowledge graph in which every edge leads to its sentences.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (*graph.COMMANDS, *queries.COMMANDS, *models.COMMANDS):
    app.command()(command)
for name, (summary, commands) in models.GROUPS.items():
    app.add_typer(group := typer.Typer(help=summary, no_args_is_help=True, rich_markup_mode=None), name=name)
    for member in commands:
        group.command()(member)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"minerai {version('minerai')}")
        raise typer.Exit


@app.callback()
def _options(
    context: typer.Context,
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    known = set(Settings.model_fields)
    context.default_map = _defaults(context.command, standing_options(), known)
    if unknown := filed_options().keys() - known:
        raise UsageError(f"{SETTINGS_FILE}: no command has an option {min(unknown)!r}.")


def _defaults(command: Any, options: dict[str, Any], known: set[str]) -> dict[str, Any]:
    """The options as defaults for a command and those below it, whose options' names go into `known`."""
    defaults: dict[str, Any] = {
        name: _defaults(below, options, known) for name, below in getattr(command, "commands", {}).items()
    }
    for parameter in command.params:
        names = [flag[2:].replace("-", "_") for flag in parameter.opts if flag.startswith("--")]
        known.update(names)
        for value in (options[name] for name in names if name in options):
            defaults[parameter.name] = [value] if parameter.multiple and isinstance(value, str) else value
    return defaults


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="minerai")
    except (MineraiError, OSError) as error:
        print(f"minerai: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
