"""The index stage: the tables' changes in, an index that agrees with them out."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import cast

from minerai.engines.engine import Run
from minerai.graph.address import IndexAddress
from minerai.graph.index import Entry
from minerai.linking.lexicon import Lexicon
from minerai.mining.annotation import annotate
from minerai.mining.findings import Findings
from minerai.store import schemas
from minerai.store.parts import read_rows
from minerai.store.pending import Pending
from minerai.store.plans import Item, Plan
from minerai.store.rows import row_document

_SHARD_DOCUMENTS = 512


def update_index(run: Run, address: IndexAddress, lexicon: Path, *, rebuild: bool = False) -> int:
    """Bring the index up to the tables, and return how many documents that touched."""
    tables = run.tables
    if rebuild:
        address.remove()
    with address.open(write=True) as index:
        applied = index.versions()
        if any(version > tables.versions.get(table, 0) for table, version in applied.items()):
            # The tables were replaced, or restored from a backup.
            index.clear()
            applied = {}
        if applied == tables.versions:
            return 0
        pending = Pending.of(tables, run.folder.staging)
        since = {name: applied.get(getattr(tables, name).identity, 0) for name in ("documents", "results")}
        plan = Plan(list(run.engine.map(partial(pending.to_index, since), pending.shares, light=True)))
        names_of = Lexicon.load(lexicon).synonyms
        with run.bar("indexing", len(plan), "documents") as bar:
            for shard in plan.shards(lambda _: _SHARD_DOCUMENTS):
                items = shard.items()
                index.replace([item.id for item in items], index_entries(items), names_of)
                bar.update(len(items))
            index.finish(tables.versions)
    return len(plan)


def index_entries(items: Sequence[Item]) -> list[Entry]:
    """For the items that are not deleted. A text that is not mined yet has no findings."""
    current = [item for item in items if item.document]
    documents = read_rows([item.document for item in current if item.document], schemas.DOCUMENTS)
    results = iter(read_rows([item.result for item in current if item.result], schemas.RESULTS))
    entries = []
    for item, row in zip(current, documents, strict=True):
        document = row_document(row, item.withdrawn)
        findings = (
            cast(Findings, next(results))
            if item.result
            else Findings(mentions=[], statements=[], refusal=None)
        )
        entries.append(
            Entry(
                document,
                annotate(document, findings),
                bool(item.result),
                findings["refusal"],
                row["file_key"],
            )
        )
    return entries
