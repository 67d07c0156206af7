"""What Spark and Ray have in common: work done elsewhere, whose results and faults must come home."""

import queue
import threading
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from pathlib import Path
from typing import Any

from minerai.engines.engine import SHARE_THE_FILES, Result, Task
from minerai.errors import MineraiError
from minerai.patience import Patience
from minerai.places import Place, reporting_s3_faults

_END = object()
_SECONDS_TO_STOP = 3


def attempt(store: Place, work: Callable[[Task], Result], task: Task) -> Result | MineraiError:
    """On a worker. A fault that a user can act on is returned, so that it arrives without a traceback."""
    try:
        if isinstance(store, Path) and not store.exists():
            raise MineraiError(f"A worker cannot see {store}. {SHARE_THE_FILES}")
        with reporting_s3_faults():
            return work(task)
    except MineraiError as error:
        return error
    except OSError as error:
        return MineraiError(f"A worker failed: {error}")


def relay(
    system: str,
    job: Callable[[Callable[[Any], None]], None],
    tasks: int,
    patience: Patience,
    cancel: Callable[[], None],
    is_busy: Callable[[], bool] = lambda: False,
) -> Generator[Any]:
    """Run a blocking job in a thread, and yield the outcome of each task's `attempt` as it is handed over."""
    outcomes: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def run() -> None:
        try:
            job(outcomes.put)
            outcomes.put(_END)
        except Exception as error:
            fault = MineraiError(f"{system} gave up: {_cause(error)}. Run the command again to go on.")
            fault.__cause__ = error
            outcomes.put(fault)

    (thread := threading.Thread(target=run, daemon=True)).start()
    try:
        while (outcome := _next(outcomes, patience, is_busy)) is not _END:
            if isinstance(outcome, MineraiError):
                raise outcome
            tasks -= 1
            yield outcome
    finally:
        # Again and again, since the job may not yet have started what `cancel` stops.
        deadline = time.monotonic() + _SECONDS_TO_STOP
        while thread.is_alive() and time.monotonic() < deadline:
            cancel()
            thread.join(0.2)
    if tasks:
        raise MineraiError(f"{system} lost the results of {tasks} tasks. Run the command again.")


def _next(outcomes: queue.SimpleQueue[Any], patience: Patience, is_busy: Callable[[], bool]) -> Any:
    patience.reset()
    while True:
        with suppress(queue.Empty):
            return outcomes.get(timeout=1)
        if is_busy():
            patience.reset()
        else:
            patience.wait()


def _cause(error: Exception) -> str:
    """The line that matters in a worker's traceback, which may be wrapped in Java's."""
    lines = str(error).splitlines() or [type(error).__name__]
    named = [line for line in lines if line.partition(":")[0].endswith(("Error", "Exception"))]
    python = [line for line in named if not line.startswith(("org.", "java.", "scala."))]
    cause = (
        python[-1] if python else next((line for line in lines if "Exception" in line), lines[0])
    ).strip()
    if cause.startswith("ModuleNotFoundError"):
        return f"{cause}. Install minerai, with the same extras, on every machine"
    return cause[:500].rstrip(".")
