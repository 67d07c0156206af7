"""The local engine: worker processes on this machine, started only when there is work for several."""

import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import loky

from minerai.engines.engine import ONE_THREAD, Result, Task
from minerai.engines.mining import Mined, MiningJob, mining_shards
from minerai.errors import MineraiError
from minerai.store.plans import Plan, Shard

# A worker peaks near 800 MB. On more cores than this, each gets several threads instead.
_MAX_DEFAULT_WORKERS = 3
# Below this many texts, starting workers takes longer than they save.
_MIN_PARALLEL_TEXTS = 200


class LocalEngine:
    def __init__(self, workers: int | None) -> None:
        self._cores: int = loky.cpu_count()
        self._workers = workers or -(-self._cores // -(-self._cores // _MAX_DEFAULT_WORKERS))
        self._pool: Any = None

    def map(
        self, work: Callable[[Task], Result], tasks: Sequence[Task], *, light: bool = False
    ) -> Iterator[Result]:
        """Only a few tasks are in flight, so that memory stays flat."""
        if light or min(self._workers, len(tasks)) < 2:
            yield from map(work, tasks)
            return
        # loky, unlike multiprocessing, does not run the user's script again in each worker.
        self._pool = self._pool or loky.ProcessPoolExecutor(
            self._workers, initializer=_follow_parent, initargs=(os.getpid(),), env=ONE_THREAD
        )
        waiting, running = iter(tasks), set[Future[Result]]()
        try:
            while running := running | {
                self._pool.submit(work, task) for task in islice(waiting, self._workers + 1 - len(running))
            }:
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        except BrokenExecutor as error:
            raise MineraiError(
                "A worker died, perhaps for lack of memory. Run again with fewer --workers to go on."
            ) from error

    def mine(self, job: MiningJob, plan: Plan) -> Generator[Mined]:
        workers = self._workers if len(plan) >= _MIN_PARALLEL_TEXTS else 1
        work = partial(_mine, job, max(1, self._cores // workers))
        try:
            yield from self.map(work, mining_shards(plan, workers, "cpu"), light=workers == 1)
        finally:
            # This frees the models, and ends the shards that are no longer wanted.
            _loaded.cache_clear()
            self.close()

    def share(self, path: Path) -> Path:
        return path

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
            self._pool = None


@cache
def _loaded(job: MiningJob, threads: int) -> Callable[[Shard], Mined]:
    return job.load("cpu", threads)


def _mine(job: MiningJob, threads: int, shard: Shard) -> Mined:
    return _loaded(job, threads)(shard)


def _follow_parent(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
