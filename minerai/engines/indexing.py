"""The index stage: the tables' changes in, an index that agrees with them out."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import cast

import pyarrow as pa

from minerai.engines.engine import Run
from minerai.graph.address import IndexAddress
from minerai.graph.entries import Batch, document_row, statement_rows
from minerai.graph.index import Share, Writer
from minerai.linking.lexicon import Lexicon, lexicon_id
from minerai.mining.annotation import statements_of
from minerai.mining.findings import Findings
from minerai.places import Place, local_copy
from minerai.results import Document
from minerai.store import schemas
from minerai.store.parts import read_rows
from minerai.store.pending import Pending
from minerai.store.plans import Plan, Shard
from minerai.store.rows import row_document

_SHARD_DOCUMENTS = 1024
_DOCUMENTS = pa.schema(schemas.DOCUMENTS.field(name) for name in (*Document.model_fields, "file_key"))
_FINDINGS = pa.schema(schemas.RESULTS.field(name) for name in Findings.__annotations__)
_NOT_MINED = Findings(mentions=[], statements=[], refusal=None)


def update_index(run: Run, address: IndexAddress, lexicon: Path, *, rebuild: bool = False) -> int:
    """Bring the index up to the tables, and return how many documents that touched."""
    tables = run.tables
    pending = Pending.of(tables, run.folder.staging)
    applied = address.claim(rebuild=rebuild, documents=pending.documents.rows)
    if applied == tables.versions:
        return 0
    if applied is None or not tables.grew_from(applied):
        rebuild, applied = True, {}
    since = {name: applied.get(getattr(tables, name).identity, 0) for name in ("documents", "results")}
    plan = Plan(list(run.engine.map(partial(pending.to_index, since), pending.shares, light=True)))
    with address.writing(rebuild=rebuild, documents=pending.documents.rows) as writer:
        _follow(run, _replace_documents(run, writer, plan), "indexing", len(plan), "documents")
        shares = writer.stale_shares()
        recomputed = _recompute_shares(run, writer, shares, lexicon, light=len(plan) <= _SHARD_DOCUMENTS)
        _follow(run, recomputed, "counting edges", len(shares), "shares")
        run.lock.check()
        writer.finish(tables.versions)
    return len(plan)


def _follow(run: Run, done: Iterable[int], description: str, total: int, unit: str) -> None:
    with run.bar(description, total, unit) as bar:
        for count in done:
            run.lock.check()
            bar.update(count)


def _replace_documents(run: Run, writer: Writer, plan: Plan) -> Iterable[int]:
    shards = list(plan.shards(lambda _: _SHARD_DOCUMENTS))
    if writer.remote:
        return run.engine.map(partial(_index_shard, writer), shards)
    return (_replace(writer, batch) for batch in run.nearby.map(_read_batch, shards))


@contextmanager
def _without_gc() -> Iterator[None]:
    """A shard is a million small objects without cycles, which the collector would scan again and again."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _index_shard(writer: Writer, shard: Shard) -> int:
    return _replace(writer, _read_batch(shard))


@_without_gc()
def _replace(writer: Writer, batch: Batch) -> int:
    writer.replace(batch)
    return len(batch.ids)


@_without_gc()
def _read_batch(shard: Shard) -> Batch:
    items = shard.items()
    current = [item for item in items if item.document]
    rows = read_rows([item.document for item in current if item.document], _DOCUMENTS)
    results = iter(read_rows([item.result for item in current if item.result], _FINDINGS))
    batch = Batch([item.id for item in items], [], [])
    for item, row in zip(current, rows, strict=True):
        document = row_document(row, item.withdrawn)
        findings = cast(Findings, next(results)) if item.result else _NOT_MINED
        batch.documents.append(
            document_row(
                document,
                findings["mentions"],
                mined=bool(item.result),
                refusal=findings["refusal"],
                file_key=row["file_key"],
            )
        )
        batch.statements.extend(statement_rows(statements_of(document, findings)))
    return batch


def _recompute_shares(
    run: Run, writer: Writer, shares: Sequence[Share], lexicon: Path, *, light: bool
) -> Iterator[int]:
    engine = run.engine if writer.remote and shares else run.nearby
    work = partial(_recompute, engine.share(lexicon), lexicon_id(lexicon))
    for recomputed in engine.map(work, shares, light=light):
        writer.keep(recomputed)
        yield 1


@_without_gc()
def _recompute(lexicon: Place, content: str, share: Share) -> object:
    return share(_lexicon(lexicon, content).synonyms)


@lru_cache(maxsize=1)
def _lexicon(file: Place, _content: str) -> Lexicon:
    """A store's lexicon keeps its path when it is replaced."""
    return Lexicon.load(local_copy(file))
