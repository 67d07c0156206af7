"""Commands that read a graph."""

import re
import sys
from typing import Annotated, Literal

from typer import Option

import minerai
from minerai.cli import options, render
from minerai.graph.index import Records
from minerai.records import EntityType, Source
from minerai.relations import PREDICATES

SourceFilter = Annotated[Source | None, Option(case_sensitive=False, help="Only this source.")]


def query(
    entity: Annotated[str | None, Option(help="A name, synonym or id, at either end.")] = None,
    subject: Annotated[str | None, Option(help="A name, synonym or id.")] = None,
    predicate: Annotated[list[str] | None, Option(help=f"May be repeated: {', '.join(PREDICATES)}.")] = None,
    object: Annotated[str | None, Option(help="A name, synonym or id.")] = None,
    entity_type: Annotated[
        EntityType | None,
        Option(
            "--type",
            "--entity-type",
            case_sensitive=False,
            help="Of the end opposite --entity, else of either.",
        ),
    ] = None,
    years: Annotated[str | None, Option(help="2019, 2015-2020, 2015- or -2020.")] = None,
    source: SourceFilter = None,
    min_score: Annotated[float, Option(help="From 0 to 1.")] = 0,
    min_support: Annotated[
        int,
        Option(
            "--min-support",
            "--min-evidence",
            help="Supporting documents. 0 adds edges only denied or hedged.",
        ),
    ] = 1,
    limit: Annotated[int, Option(help="Edges to show; 0 for all.")] = 20,
    evidence: Annotated[int, Option(help="Sentences to show for each edge.")] = 3,
    format: Annotated[Literal["table", "jsonl", "csv"], Option(case_sensitive=False)] = "table",
    store: options.Store = None,
) -> None:
    """Show relations, best supported first, with the sentences behind them."""
    answer = minerai.Graph(store).query(
        entity,
        subject=subject,
        predicate=predicate,
        object=object,
        entity_type=entity_type,
        years=_year_range(years),
        source=source,
        min_score=min_score,
        min_support=min_support,
        limit=limit,
        evidence=evidence,
    )
    render.explain_names(answer)
    {"table": render.edge_table, "jsonl": render.edge_lines, "csv": render.edge_csv}[format](answer.edges)
    render.explain_counts(answer)


def export(
    what: Annotated[Records, Option(case_sensitive=False)] = "statements",
    format: Annotated[Literal["jsonl"], Option(case_sensitive=False)] = "jsonl",
    source: SourceFilter = None,
    store: options.Store = None,
) -> None:
    """Write the current records to standard output, in a stable order."""
    sys.stdout.writelines(f"{line}\n" for line in minerai.Graph(store).export(what, source))


def status(as_json: options.Json = False, store: options.Store = None) -> None:
    """Count what the store holds, and list what was set aside."""
    state = minerai.Graph(store).status()
    if as_json:
        print(state.model_dump_json())
    else:
        render.status_table(state)


def _year_range(text: str | None) -> tuple[int | None, int | None]:
    if text is None:
        return None, None
    match = re.fullmatch(r"(\d{4})?\s*(?:([-–:]|\.\.|to)\s*(\d{4})?)?", text.strip())
    if not match or not (match[1] or match[3]):
        raise minerai.UsageError(f"Cannot read --years {text!r}. Write 2019, 2015-2020, 2015- or -2020.")
    first, last = match[1], match[3] if match[2] else match[1]
    return int(first) if first else None, int(last) if last else None


COMMANDS = (query, export, status)
