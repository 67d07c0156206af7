"""Where the trainer runs: in this process, or wherever another `Runner` puts it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import torch
from tqdm import tqdm

from minerai.errors import UsageError
from minerai.training.metrics import RunSummary
from minerai.training.team import Team
from minerai.training.trainer import Course, Trainer, Watcher

Runner = Callable[[Course], RunSummary]
"""Leaves the course's network trained."""


def local_runner(device: str | None, *, progress: bool) -> Runner:
    return partial(_run_here, Team(torch.device(usable_device(device))), progress)


def check_device(device: str | None) -> None:
    if device not in (None, "cpu", "cuda"):
        raise UsageError(f"Unknown device {device!r}. Choose from: cpu, cuda.")


def usable_device(device: str | None) -> str:
    """On this machine."""
    check_device(device)
    if device == "cuda" and not torch.cuda.is_available():
        raise UsageError("torch finds no CUDA device. Use --device cpu.")
    return device or ("cuda" if torch.cuda.is_available() else "cpu")


def threads_each(workers: int) -> int:
    """For workers that share this machine."""
    return max(torch.get_num_threads() // workers, 1)


@contextmanager
def progress_bar(total: int, *, shown: bool) -> Iterator[Watcher]:
    bar = None

    def show(done: int, losses: dict[str, float]) -> None:
        nonlocal bar
        # Made late, so that the batches before a checkpoint do not count towards the rate.
        if bar is None:
            bar = stack.enter_context(
                tqdm(total=total, initial=done, desc="training", disable=not shown, smoothing=0.01)
            )
        bar.set_postfix({name: f"{loss:.3f}" for name, loss in losses.items()}, refresh=False)
        bar.update(done - bar.n)

    with ExitStack() as stack:
        yield show


def _run_here(team: Team, progress: bool, course: Course) -> RunSummary:
    with progress_bar(len(course.batches), shown=progress) as show:
        return Trainer(course, team).run(show)
