"""Mines on a pool of Ray Data actors, each of which loads the bundle once."""

import logging
import os
import pickle
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import loky

from minerai.engines.engine import ONE_THREAD, Result, Task
from minerai.engines.mining import Mined, MiningJob, mining_shards
from minerai.engines.remote import attempt, relay
from minerai.patience import Patience
from minerai.places import Place
from minerai.ray_session import RayCluster, check_ray, ray_session
from minerai.records import Device
from minerai.settings import Settings
from minerai.store.plans import Plan, Shard

_ACTOR_BYTES = 1_000_000_000
# Longer than any one shard takes.
_QUIET_SECONDS = 120


class Pool(NamedTuple):
    actors: int
    gpus: float
    threads: int
    """Both of each actor."""

    @property
    def device(self) -> Device:
        return "cuda" if self.gpus else "cpu"


class MiningActor:
    def __init__(self, job: MiningJob, store: Place, threads: int) -> None:
        self._job, self._store, self._threads = job, store, threads

    def __call__(self, shard: dict[str, Any]) -> dict[str, bytes]:
        return {"outcome": pickle.dumps(attempt(self._store, lambda one: self._mine(one), Shard(**shard)))}

    @cached_property
    def _mine(self) -> Callable[[Shard], Mined]:
        import ray

        os.environ.update(ONE_THREAD)
        # Ray hides the GPUs that this actor was not given.
        return self._job.load("cuda" if ray.get_gpu_ids() else "cpu", self._threads)


class Ray:
    """Starts or joins a cluster when it is first given work, but fails at once if it could not."""

    def __init__(self, settings: Settings, store: Place) -> None:
        check_ray(settings.ray_address)
        self._settings, self._store = settings, store
        self._cores: int = loky.cpu_count()
        self._session = ExitStack()
        self._cluster: RayCluster | None = None

    def map(self, work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
        if not tasks:
            return
        self._connect().await_room(1, 0, "Add a node")
        import ray

        remote: Any = ray.remote(attempt)
        shared = ray.put(work)
        outcomes = [remote.remote(self._store, shared, task) for task in tasks]

        def job(hand_over: Callable[[Any], None]) -> None:
            for outcome in outcomes:
                hand_over(ray.get(outcome))

        def cancel() -> None:
            for outcome in outcomes:
                ray.cancel(outcome, force=True)

        def is_busy() -> bool:
            return bool(ray.available_resources().get("CPU", 0) < ray.cluster_resources().get("CPU", 0))

        yield from relay("Ray", job, len(tasks), self._patience("a Ray task"), cancel, is_busy)

    def mine(self, job: MiningJob, plan: Plan) -> Generator[Mined]:
        pool = self._size_pool(self._connect())
        shards = mining_shards(plan, pool.actors, pool.device)
        dataset = _dataset(shards, job, self._store, pool._replace(actors=min(pool.actors, len(shards))))

        def consume(hand_over: Callable[[Any], None]) -> None:
            for batch in dataset.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
                for outcome in batch["outcome"].to_pylist():
                    hand_over(pickle.loads(outcome))

        def cancel() -> None:
            # Ray Data has no public way to stop a dataset that another thread is reading.
            if dataset._current_executor:
                dataset._current_executor.shutdown(force=True)

        yield from relay("Ray", consume, len(shards), self._patience("a Ray actor"), cancel)

    def close(self) -> None:
        self._cluster = None
        self._session.close()

    def _connect(self) -> RayCluster:
        if not self._cluster:
            # Ray Data hangs if its actors take every logical CPU, so a private cluster has some to spare.
            cpus = max(self._cores, self._settings.workers or 0) + 2
            on_s3 = not isinstance(self._store, Path)
            session = ray_session(self._settings.ray_address, cpus, self._settings.cluster_wait, on_s3=on_s3)
            self._cluster = self._session.enter_context(session)
        return self._cluster

    def _size_pool(self, cluster: RayCluster) -> Pool:
        gpus = self._settings.gpus_per_actor
        gpus = min(cluster.total("GPU"), 1) if gpus is None else gpus
        cluster.await_room(1, gpus, "Mine on CPUs with --gpus-per-actor 0" if gpus else "Add a node")
        room = [
            self._cores if cluster.private else cluster.total("CPU"),
            cluster.total("memory") / _ACTOR_BYTES,
        ]
        if gpus:
            room.append(cluster.total("GPU") * int(1 / gpus))
        actors = self._settings.workers or max(1, int(min(room)))
        return Pool(actors, gpus, max(1, self._cores // actors) if cluster.private else 1)

    def _patience(self, worker: str) -> Patience:
        way_out = "See whether its nodes are up and have memory"
        return Patience(f"{worker} to finish", way_out, self._settings.cluster_wait, _QUIET_SECONDS)


def _dataset(shards: list[Shard], job: MiningJob, store: Place, pool: Pool) -> Any:
    """Only the shards' places in the plan go through Ray. Actors read and write the store themselves."""
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    dataset = ray.data.from_items([shard._asdict() for shard in shards], override_num_blocks=len(shards))
    dataset.context.enable_progress_bars = dataset.context.print_on_execution_start = False
    # With a minimum of one, work starts while an autoscaler is still adding the other actors' nodes.
    actors = ray.data.ActorPoolStrategy(
        min_size=1, initial_size=pool.actors, max_size=pool.actors, max_tasks_in_flight_per_actor=2
    )
    return dataset.map(
        MiningActor,
        fn_constructor_args=(job, store, pool.threads),
        compute=actors,
        num_cpus=1,
        num_gpus=pool.gpus,
    )
