"""The mine stage: texts in, mentions and statements out."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

from minerai.engines.engine import Run
from minerai.linking.lexicon import lexicon_id
from minerai.mining.findings import Findings
from minerai.mining.miner import Miner, Text
from minerai.models.bundle import Bundle
from minerai.places import Place, local_copy
from minerai.records import Device, Precision
from minerai.store import schemas
from minerai.store.parts import Part, read_rows, write_part
from minerai.store.pending import Pending
from minerai.store.plans import Plan, Shard
from minerai.store.rows import row_text

# Fewest and most texts in a shard. The most is what a worker's death can cost.
_SHARD_TEXTS = {"cpu": (24, 256), "cuda": (512, 4096)}
_SECONDS_BETWEEN_COMMITS = 1


class Models(NamedTuple):
    bundle: Bundle
    lexicon: Path
    precision: Precision


class Mined(NamedTuple):
    part: Part
    fresh: int
    """The other rows were only linked again."""


class MiningCounts(NamedTuple):
    mined: int = 0
    relinked: int = 0
    left: int = 0


@dataclass(frozen=True)
class MiningJob:
    """What a worker needs to mine shards."""

    models: Place
    lexicon: Place
    lexicon_id: str
    precision: Precision
    run: int
    staging: Place

    def load(self, device: Device, threads: int) -> Callable[[Shard], Mined]:
        bundle = Bundle.open(local_copy(self.models))
        return partial(self._mine, Miner(bundle, local_copy(self.lexicon), self.precision, threads, device))

    def _mine(self, miner: Miner, shard: Shard) -> Mined:
        """Mine the texts that come without a result, and link the others again."""
        items = shard.items()
        documents = read_rows([item.document for item in items if item.document], schemas.DOCUMENT_TEXTS)
        texts = [Text(*row_text(row)) for row in documents]
        earlier = iter(read_rows([item.result for item in items if item.result], schemas.RESULTS))
        fresh = [text for item, text in zip(items, texts, strict=True) if not item.result]
        mined = miner.mine(fresh)
        rows = []
        for item, document, text in zip(items, documents, texts, strict=True):
            findings = miner.link(text, cast(Findings, next(earlier))) if item.result else next(mined)
            keys = {name: document[name] for name in ("text_hash", "source")}
            keys |= {"run": self.run, "lexicon": self.lexicon_id}
            rows.append({"models": miner.bundle.manifest.id} | findings | keys)
        return Mined(write_part(self.staging, schemas.RESULTS, rows), len(fresh))


def mining_shards(plan: Plan, workers: int, device: Device) -> list[Shard]:
    """Shards shrink towards the end, so that the workers finish together."""
    fewest, most = _SHARD_TEXTS[device]
    return list(plan.shards(lambda left: min(max(left // (2 * workers), fewest), most)))


def mine_pending(run: Run, models: Models) -> MiningCounts:
    """Mine the texts that have no result, and link again those linked with another lexicon."""
    pending = Pending.of(run.tables, run.folder.staging)
    return _mine(run, models, _plan(run, pending, partial(pending.to_mine, lexicon_id(models.lexicon))))


def mine_outdated(run: Run, models: Models, limit: int, stop: Callable[[], bool]) -> MiningCounts:
    """Mine up to `limit` of the texts that other models mined. `stop` is asked after each commit."""
    pending = Pending.of(run.tables, run.folder.staging)
    plan = _plan(run, pending, partial(pending.to_remine, models.bundle.manifest.id))
    mined, relinked, _ = _mine(run, models, plan.first(limit), stop)
    return MiningCounts(mined, relinked, len(plan) - mined - relinked)


def _plan(run: Run, pending: Pending, of_share: Callable[[int], Shard]) -> Plan:
    plan = Plan(list(run.engine.map(of_share, pending.shares, light=True)))
    if len(pending.shares) > 1 and len(plan):
        return Plan(list(run.engine.map(partial(pending.each_text_once, plan), pending.shares, light=True)))
    return plan


def _mine(run: Run, models: Models, plan: Plan, stop: Callable[[], bool] = lambda: False) -> MiningCounts:
    if not len(plan) or stop():
        return MiningCounts()
    job = MiningJob(
        run.engine.share(models.bundle.folder),
        run.engine.share(models.lexicon),
        lexicon_id(models.lexicon),
        models.precision,
        run.tables.results.next_run,
        run.folder.staging,
    )
    fresh = done = 0
    with run.bar("mining", len(plan), "texts") as bar, closing(run.engine.mine(job, plan)) as results:
        for group in _in_groups(results):
            run.lock.check()
            run.tables.results.commit(*(mined.part for mined in group))
            rows = sum(mined.part.rows for mined in group)
            fresh, done = fresh + sum(mined.fresh for mined in group), done + rows
            bar.update(rows)
            if stop():
                break
    return MiningCounts(fresh, done - fresh)


def _in_groups(results: Iterable[Mined]) -> Iterator[list[Mined]]:
    """Many workers finish shards faster than a table takes commits."""
    group, due = [], 0.0
    for mined in results:
        group.append(mined)
        if time.monotonic() >= due:
            yield group
            group, due = [], time.monotonic() + _SECONDS_BETWEEN_COMMITS
    if group:
        yield group
