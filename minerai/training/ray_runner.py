"""The trainer on several workers, under Ray Train. Import it only inside a `ray_session`."""

import logging
import signal
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from math import ceil, inf
from tempfile import TemporaryDirectory

import ray
import torch
from ray.exceptions import RayError
from ray.train import get_context
from ray.train.torch import TorchConfig, get_device
from ray.train.v2.api.config import FailureConfig, RunConfig, ScalingConfig
from ray.train.v2.api.exceptions import ControllerError, TrainingFailedError, WorkerGroupError
from ray.train.v2.torch.torch_trainer import TorchTrainer
from ray.util.queue import Queue
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from minerai.errors import MineraiError
from minerai.places import Place, reporting_s3_faults, write_whole
from minerai.ray_session import RayCluster
from minerai.training.checkpoint import Checkpoint
from minerai.training.metrics import RunSummary
from minerai.training.ray_hooks import FailureNotices, OneMachineConfig, describe_error, describe_failures
from minerai.training.runners import check_device, progress_bar, threads_each, usable_device
from minerai.training.team import Team
from minerai.training.trainer import Course, Trainer, Watcher

_RESTARTS = 3
# How long Ray Train waits for room for the workers before it counts a failure and asks again.
_START_SECONDS = 60
_NEWS_SECONDS = 0.5

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RayRunner:
    cluster: RayCluster
    workers: int
    device: str | None
    progress: bool

    def __call__(self, course: Course) -> RunSummary:
        cpus, gpus = threads_each(self.workers) if self.cluster.private else 1, int(self._uses_gpus())
        way_out = "Ask for fewer --workers" + ", or for --device cpu" * gpus
        self.cluster.await_room(cpus, gpus, way_out, self.workers)
        if self.progress:
            print(f"Starting {self.workers} {'GPU' if gpus else 'CPU'} worker(s).", file=sys.stderr)
        with (
            _marker_beside(course.checkpoint) as marker,
            progress_bar(len(course.batches), shown=self.progress) as show,
            _news_for(show) as news,
            TemporaryDirectory() as scratch,
        ):
            backend = "nccl" if gpus else "gloo"
            trainer = TorchTrainer(
                # The course travels in the closure, so the workers need none of this machine's files.
                lambda: _work(course, cpus, marker, news),
                torch_config=(
                    OneMachineConfig(backend, folder=scratch)
                    if self.cluster.private
                    else TorchConfig(backend)
                ),
                scaling_config=ScalingConfig(
                    num_workers=self.workers, use_gpu=bool(gpus), resources_per_worker={"CPU": cpus}
                ),
                # The trainer keeps its own checkpoint, which a run without Ray can also go on from.
                run_config=RunConfig(
                    storage_path=scratch,
                    failure_config=FailureConfig(
                        max_failures=_RESTARTS,
                        controller_failure_limit=ceil(self.cluster.wait_limit / _START_SECONDS) - 1,
                    ),
                    callbacks=[FailureNotices(news)],
                ),
            )
            summary = _fit(trainer)
        if summary is None:
            raise MineraiError(
                f"Not every worker can see {course.checkpoint.parent}. "
                "Name a folder that all the machines share, or an s3:// URL, with --checkpoints."
            )
        course.network.load_state_dict(Checkpoint.load(course.checkpoint).network)
        return summary

    def _uses_gpus(self) -> bool:
        if self.cluster.private:
            return usable_device(self.device) == "cuda"
        check_device(self.device)
        return self.device == "cuda" if self.device else self.cluster.total("GPU") > 0


@reporting_s3_faults()
def _work(course: Course, threads: int, marker: Place, news: Queue) -> RunSummary | None:
    """One worker's life. It gives None if the storage is not shared: an error would only be tried again."""
    torch.set_num_threads(threads)
    team = Team(get_device(), get_context().get_world_rank(), get_context().get_world_size())
    if not team.gather(torch.tensor(int(marker.exists()))).all():
        return None
    told = -inf

    def tell(done: int, losses: dict[str, float]) -> None:
        nonlocal told
        if team.rank == 0 and (time.monotonic() - told > _NEWS_SECONDS or done == len(course.batches)):
            told = time.monotonic()
            news.put((done, losses))

    return Trainer(course, team).run(tell)


def _fit(trainer: TorchTrainer) -> RunSummary | None:
    on_interrupt = signal.getsignal(signal.SIGINT)
    try:
        summary: RunSummary | None = trainer.fit().return_value  # type: ignore[attr-defined]
    except SystemExit:
        # Ray Train answers Ctrl-C by stopping the workers and exiting as if all were done.
        raise KeyboardInterrupt from None
    except (TrainingFailedError, RayError) as error:
        if isinstance(error, WorkerGroupError):
            cause = describe_failures(error.worker_failures)
        else:
            cause = describe_error(error.controller_failure if isinstance(error, ControllerError) else error)
        if "No module named" in cause:
            cause += ". Every node needs minerai with the train and ray extras"
        raise MineraiError(f"Training stopped: {cause}. The same command resumes the run.") from error
    finally:
        if signal.getsignal(signal.SIGINT) is not on_interrupt:
            signal.signal(signal.SIGINT, on_interrupt)
    return summary


@contextmanager
def _marker_beside(checkpoint: Place) -> Iterator[Place]:
    """A file that a worker finds only if it shares the storage."""
    write_whole(marker := checkpoint.with_name(f".shared-{uuid.uuid4()}"), b"")
    try:
        yield marker
    finally:
        marker.unlink(missing_ok=True)


@contextmanager
def _news_for(show: Watcher) -> Iterator[Queue]:
    """A queue of progress and of failures, which are shown here while Ray Train blocks the caller."""
    here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
    news = Queue(actor_options={"num_cpus": 0, "scheduling_strategy": here})

    def relay() -> None:
        failures = 0
        with suppress(RayError):
            while item := news.get():
                if not isinstance(item, str):
                    show(*item)
                elif (failures := failures + 1) <= _RESTARTS:
                    _log.warning("Restarting from the last checkpoint, once there is room: %s.", item)

    (thread := threading.Thread(target=relay, daemon=True)).start()
    try:
        yield news
    finally:
        with suppress(RayError):
            news.put(None)
        thread.join()
        news.shutdown(force=True)
