"""Results as text. Data goes to standard output, and all else to standard error."""

import csv
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence

from minerai.graph.edges import Standing, standing
from minerai.records import Reject
from minerai.results import Argument, Edge, EdgePath, Node, Record, Reply, Statement, Status
from minerai.training.metrics import Evaluation

# Control characters in a document must not reach a terminal as commands.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_APART = ("negated", "speculative", "retracted")
_MAX_WIDTH = 120
_LINK_COLUMNS = ("subject", "subject_id", "subject_type", "predicate", "object", "object_id", "object_type")
_EDGE_COLUMNS = (*_LINK_COLUMNS, "support", *_APART, "score", "document_ids", "sentence")


def note(message: str) -> None:
    print(_plain(message), file=sys.stderr)


def describe_reject(reject: Reject) -> str:
    return ": ".join(part for part in (reject.path, reject.place, reject.cause) if part)


def explain_names(answer: Reply) -> None:
    for name, nodes in answer.matched.items():
        note(f"{name}: {', '.join(_labelled(node) for node in nodes)}")
    for name, nearest in answer.suggestions.items():
        note(
            f"Nothing in the graph is called {name!r}."
            + (f" Did you mean: {'; '.join(nearest)}?" if nearest else "")
        )


def explain_counts(answer: Reply, shown: int, total: int | None, things: str) -> None:
    """A `total` of None is more than is shown."""
    sys.stdout.flush()
    if total is None:
        note(f"Showing the best {shown:,} {things}. --limit 0 shows all.")
    elif shown < total:
        note(f"Showing {shown:,} of {total:,} {things}. --limit 0 shows all.")
    elif not total and not answer.suggestions:
        note(f"No {things} match.")


def json_lines(records: Sequence[Record]) -> None:
    for record in records:
        print(record.model_dump_json())


def edge_table(edges: Sequence[Edge]) -> None:
    for rank, edge in enumerate(edges, 1):
        _print_edge(f"{rank:>3}.", edge)
        print()


def statement_table(statements: Sequence[Statement]) -> None:
    for rank, statement in enumerate(statements, 1):
        print(f"{rank:>3}. {_link_line(statement)}, score {statement.score:.2f}")
        _print_sentence(statement)
        print()


def path_table(paths: Sequence[EdgePath]) -> None:
    for rank, path in enumerate(paths, 1):
        print(_plain(f"{rank:>3}. {f'Through {_labelled(path.via)}' if path.via else 'Direct'}"))
        for edge in path.hops:
            _print_edge("   -", edge)
        print()


def edge_csv(edges: Sequence[Edge]) -> None:
    _csv(_EDGE_COLUMNS, map(_edge_cells, edges))


def statement_csv(statements: Sequence[Statement]) -> None:
    more = (*_APART, "score", "document_id", "year", "sentence")
    _csv(
        (*_LINK_COLUMNS, *more),
        ([*_link_cells(one), *(getattr(one, name) for name in more)] for one in statements),
    )


def path_csv(paths: Sequence[EdgePath]) -> None:
    """A row for each hop."""
    rows = (
        [rank, hop, path.via and path.via.name, *_edge_cells(edge)]
        for rank, path in enumerate(paths, 1)
        for hop, edge in enumerate(path.hops, 1)
    )
    _csv(("path", "hop", "via", *_EDGE_COLUMNS), rows)


def status_table(status: Status) -> None:
    names = ("documents", "mentions", "statements", "edges", "rejected")
    table([name, f"{getattr(status, name):,}"] for name in names)
    for reject in status.rejects:
        print(_plain(f"  {describe_reject(reject)}"))
    if not status.up_to_date:
        note("The counts lag: an ingest is running, or was interrupted and should be run again.")


def evaluation_tables(evaluation: Evaluation) -> None:
    rows: list[list[object]] = [["", "precision", "recall", "F1", "gold", "predicted"]]
    for label, one in evaluation.classes.items():
        rows.append([label, one.precision, one.recall, one.f1, one.gold, one.predicted])
    rows.append(["positive, micro", evaluation.precision, evaluation.recall, evaluation.f1, "", ""])
    table([*rows, ["macro", "", "", evaluation.macro_f1, "", ""]])
    if evaluation.accuracy is not None:
        print("\nRecall is the linking accuracy.")
    if confusion := evaluation.confusion:
        print()
        table(
            [["gold \\ predicted", *confusion], *([label, *row.values()] for label, row in confusion.items())]
        )


def table(rows: Iterable[Sequence[object]]) -> None:
    cells = [[f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    for label, *values in cells:
        print("  ".join([label.ljust(first), *map(str.rjust, values, widths)]).rstrip())


def _print_edge(lead: str, edge: Edge) -> None:
    apart = "".join(f", {getattr(edge, kind)} {kind}" for kind in _APART if getattr(edge, kind))
    print(f"{lead} {_link_line(edge)}")
    print(f"     support {edge.support}{apart}, score {edge.score:.2f}")
    for statement in edge.evidence:
        _print_sentence(statement)


def _print_sentence(statement: Statement) -> None:
    width = min(shutil.get_terminal_size((_MAX_WIDTH, 0)).columns, _MAX_WIDTH)
    remarks = [str(statement.year)] if statement.year else []
    if (kind := standing(vars(statement))) != Standing.SUPPORT:
        remarks.append(kind.name.lower())
    origin = statement.document_id + (f" ({', '.join(remarks)})" if remarks else "")
    wrapped = textwrap.fill(
        _plain(f"{origin}  {statement.sentence}"),
        max(width, 40),
        initial_indent=" " * 5,
        subsequent_indent=" " * 7,
        break_on_hyphens=False,
    )
    print(_emphasised(wrapped, statement))


def _link_line(link: Edge | Statement) -> str:
    return _plain(f"{_labelled(link.subject)}  {link.predicate}  {_labelled(link.object)}")


def _link_cells(link: Edge | Statement) -> list[object]:
    subject, object_ = ([end.name, end.concept_id, end.type] for end in (link.subject, link.object))
    return [*subject, link.predicate, *object_]


def _edge_cells(edge: Edge) -> list[object]:
    counts = [getattr(edge, name) for name in ("support", *_APART, "score")]
    # The other documents would pass for support here, with nothing to mark them.
    alike = [one for one in edge.evidence if standing(vars(one)) == standing(vars(edge.evidence[0]))]
    evidence = [" ".join(one.document_id for one in alike), alike[0].sentence if alike else ""]
    return [*_link_cells(edge), *counts, *evidence]


def _csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(_inert, row) for row in rows)


def _labelled(node: Node | Argument) -> str:
    return f"{node.name} [{node.concept_id or node.type}]"


def _plain(text: str) -> str:
    return _CONTROL.sub(" ", text)


def _emphasised(text: str, statement: Statement) -> str:
    if not sys.stdout.isatty():
        return text
    names = sorted((statement.subject.text, statement.object.text), key=len, reverse=True)
    pattern = "|".join(r"\s+".join(map(re.escape, name.split())) for name in names)
    return re.sub(rf"(?<!\w)(?:{pattern})(?!\w)", "\x1b[1m\\g<0>\x1b[0m", text)


def _inert(cell: object) -> object:
    """A spreadsheet would run a cell that opens like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
