"""What Ray Train's controller runs for minerai. It loads this module, and so need not load the networks."""

import os
import re
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray.train
from ray.exceptions import RayActorError
from ray.train.backend import Backend
from ray.train.torch import TorchConfig
from ray.util.queue import Queue
from torch import distributed

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_MAX_CAUSE_CHARACTERS = 300


@dataclass
class OneMachineConfig(TorchConfig):
    """The workers meet in a file. torch's usual meeting point listens on every interface, and asks DNS."""

    folder: str = ""

    @property
    def backend_cls(self) -> type[Backend]:
        return _OneMachineBackend


class _OneMachineBackend(Backend):
    share_cuda_visible_devices = True

    def on_start(self, worker_group: Any, backend_config: Any) -> None:
        # A new file for each start, since a killed worker leaves its address in the old one.
        meeting = Path(backend_config.folder, uuid.uuid4().hex)
        worker_group.execute(_meet, backend_config.backend, f"file://{meeting}")


def _meet(backend: str, url: str) -> None:
    os.environ["NCCL_SOCKET_IFNAME"] = "lo"
    context = ray.train.get_context()
    distributed.init_process_group(
        backend, url, rank=context.get_world_rank(), world_size=context.get_world_size()
    )


class FailureNotices(ray.train.UserCallback):
    def __init__(self, news: Queue) -> None:
        self._news = news

    def after_exception(self, run_context: Any, worker_exceptions: dict[int, Exception]) -> None:
        self._news.put(describe_failures(worker_exceptions))


def describe_failures(failures: dict[int, Exception]) -> str:
    """On one line. Once one worker is gone the others fail too, for want of it."""
    causes = {rank: getattr(error, "health_check_failure", error) for rank, error in failures.items()}
    if dead := [rank for rank, cause in causes.items() if isinstance(cause, RayActorError)]:
        return f"worker {dead[0]} died (killed, out of memory, or its machine was lost)"
    rank = min(causes, key=lambda rank: "gloo" in str(causes[rank]).lower())
    return f"worker {rank} failed: {describe_error(causes[rank])}"


def describe_error(error: BaseException) -> str:
    """Ray puts whole tracebacks into its messages. The last line of one names the cause."""
    text = _COLOUR.sub("", str(error)).strip()
    lines = text.splitlines() or [type(error).__name__]
    return lines[-1 if "  File " in text else 0][:_MAX_CAUSE_CHARACTERS].rstrip(".")
