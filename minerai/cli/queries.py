"""Commands that read a graph."""

import re
import sys
from typing import Annotated, Any, Literal

from typer import Argument, Option

import minerai
from minerai.cli import options, render
from minerai.graph.index import Records
from minerai.records import EntityType, Source
from minerai.relations import PREDICATES
from minerai.settings import Settings

Entity = Annotated[str | None, Option(help="A name, synonym or id, at either end.")]
End = Annotated[str | None, Option(help="A name, synonym or id.")]
Predicates = Annotated[list[str] | None, Option(help=f"May be repeated: {', '.join(PREDICATES)}.")]
TypeFilter = Annotated[
    EntityType | None,
    Option(
        "--type", "--entity-type", case_sensitive=False, help="Of the end opposite --entity, else of either."
    ),
]
Years = Annotated[str | None, Option(help="2019, 2015-2020, 2015- or -2020.")]
SourceFilter = Annotated[Source | None, Option(case_sensitive=False, help="Only this source.")]
MinScore = Annotated[float, Option(help="From 0 to 1.")]
MinSupport = Annotated[
    int,
    Option(
        "--min-support", "--min-evidence", help="Supporting documents. 0 adds edges only denied or hedged."
    ),
]
Limit = Annotated[int, Option(help="How many to show; 0 for all.")]
Evidence = Annotated[int, Option(help="Sentences to show for each edge.")]
Format = Annotated[Literal["table", "jsonl", "csv"], Option(case_sensitive=False)]


def query(
    entity: Entity = None,
    subject: End = None,
    predicate: Predicates = None,
    object: End = None,
    entity_type: TypeFilter = None,
    years: Years = None,
    source: SourceFilter = None,
    min_score: MinScore = 0,
    min_support: MinSupport = 1,
    limit: Limit = 20,
    evidence: Evidence = 3,
    format: Format = "table",
    store: options.Store = None,
    index: options.Index = None,
    index_name: options.IndexName = None,
) -> None:
    """Show relations, best supported first, with the sentences behind them."""
    answer = options.graph(locals()).query(**_question(locals()))
    render.explain_names(answer)
    {"table": render.edge_table, "jsonl": render.json_lines, "csv": render.edge_csv}[format](answer.edges)
    render.explain_counts(answer, len(answer.edges), answer.total, "edges")
    if answer.unsupported:
        render.note(
            f"{answer.unsupported:,} more are only denied, hedged or retracted. --min-support 0 shows them."
        )


def search(
    words: Annotated[
        list[str], Argument(metavar="WORDS...", help="""All must occur. A phrase: '"amyloid beta"'.""")
    ],
    entity: Entity = None,
    subject: End = None,
    predicate: Predicates = None,
    object: End = None,
    entity_type: TypeFilter = None,
    years: Years = None,
    source: SourceFilter = None,
    min_score: MinScore = 0,
    limit: Limit = 20,
    format: Format = "table",
    store: options.Store = None,
    index: options.Index = None,
    index_name: options.IndexName = None,
) -> None:
    """Show the statements whose sentence has these words."""
    answer = options.graph(locals()).search(**_question(locals() | {"words": " ".join(words)}))
    render.explain_names(answer)
    show = {"table": render.statement_table, "jsonl": render.json_lines, "csv": render.statement_csv}[format]
    show(answer.statements)
    render.explain_counts(answer, len(answer.statements), answer.total, "statements")


def paths(
    start: Annotated[str, Argument(metavar="A", help="A name, synonym or id.")],
    end: Annotated[str, Argument(metavar="B", help="Another.")],
    predicate: Predicates = None,
    entity_type: Annotated[
        EntityType | None,
        Option("--type", "--entity-type", case_sensitive=False, help="Of the entity in the middle."),
    ] = None,
    years: Years = None,
    source: SourceFilter = None,
    min_score: MinScore = 0,
    min_support: MinSupport = 1,
    limit: Limit = 10,
    evidence: Evidence = 1,
    format: Format = "table",
    store: options.Store = None,
    index: options.Index = None,
    index_name: options.IndexName = None,
) -> None:
    """Show how two entities are related, directly and through a third."""
    answer = options.graph(locals()).paths(**_question(locals()))
    render.explain_names(answer)
    {"table": render.path_table, "jsonl": render.json_lines, "csv": render.path_csv}[format](answer.paths)
    render.explain_counts(answer, len(answer.paths), None if answer.more else len(answer.paths), "paths")


def export(
    what: Annotated[Records, Option(case_sensitive=False)] = "statements",
    format: Annotated[Literal["jsonl"], Option(case_sensitive=False)] = "jsonl",
    source: SourceFilter = None,
    store: options.Store = None,
    index: options.Index = None,
    index_name: options.IndexName = None,
) -> None:
    """Write the current records to standard output, in a stable order."""
    sys.stdout.writelines(f"{line}\n" for line in options.graph(locals()).export(what, source))


def status(
    as_json: options.Json = False,
    store: options.Store = None,
    index: options.Index = None,
    index_name: options.IndexName = None,
) -> None:
    """Count what the store holds, and list what was set aside."""
    state = options.graph(locals()).status()
    if as_json:
        print(state.model_dump_json())
    else:
        render.status_table(state)


def _question(given: dict[str, Any]) -> dict[str, Any]:
    """A command's arguments as those of the API."""
    asked = {name: value for name, value in given.items() if name not in (*Settings.model_fields, "format")}
    return asked | {"years": _year_range(given["years"])}


def _year_range(text: str | None) -> tuple[int | None, int | None]:
    if text is None:
        return None, None
    match = re.fullmatch(r"(\d{4})?\s*(?:([-–:]|\.\.|to)\s*(\d{4})?)?", text.strip())
    if not match or not (match[1] or match[3]):
        raise minerai.UsageError(f"Cannot read --years {text!r}. Write 2019, 2015-2020, 2015- or -2020.")
    first, last = match[1], match[3] if match[2] else match[1]
    return int(first) if first else None, int(last) if last else None


COMMANDS = (query, search, paths, export, status)
