"""Maps work over Spark's executors."""

import os
import shutil
import sys
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import loky

from minerai.engines.engine import ONE_THREAD, Result, Task
from minerai.engines.remote import attempt, relay
from minerai.errors import MineraiError, UsageError, needs_extra
from minerai.patience import Patience, require_server
from minerai.places import Place

with needs_extra("spark"):
    from pyspark import AccumulatorParam, SparkConf, SparkContext

warnings.filterwarnings(
    "ignore", "PySpark does not yet fully support pandas"
)  # No pandas goes through Spark.

_LOOPBACK = "127.0.0.1"
_TASK_ATTEMPTS = 4
_NEEDS_JAVA = "Install Java 17 or later (on Debian: apt install default-jre-headless), or set JAVA_HOME"
_LOG_SETTINGS = Path(__file__).with_name("spark_log4j2.properties")


class Spark:
    """Starts when it is first given work, but fails at once if it could not."""

    def __init__(self, master: str | None, store: Place, wait_limit: float) -> None:
        self._master = master or f"local[{loky.cpu_count()},{_TASK_ATTEMPTS}]"
        self._store, self._wait_limit = store, wait_limit
        self._context: SparkContext | None = None
        # Under spark-submit, or in a program with a Spark of its own, the settings are not ours to make.
        self._given = "PYSPARK_GATEWAY_PORT" in os.environ or bool(SparkContext._active_spark_context)
        if not self._given:
            _check(self._master)

    def map(self, work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
        if not tasks:
            return
        context = self._context = self._context or self._start()
        group, guarded = f"minerai-{uuid.uuid4()}", partial(attempt, self._store, work)

        def job(hand_over: Callable[[Any], None]) -> None:
            # `collect` would hold every result back until the last, and a crash would lose them all.
            outcomes = context.accumulator([], _Stream(hand_over))
            context.setJobGroup(group, getattr(work, "func", work).__name__, interruptOnCancel=True)
            context.parallelize(tasks, len(tasks)).foreach(lambda task: outcomes.add([guarded(task)]))

        def is_busy() -> bool:
            tracker = context.statusTracker()
            stages = map(tracker.getStageInfo, tracker.getActiveStageIds())
            return any(stage and stage.numActiveTasks for stage in stages)

        patience = Patience("a Spark executor", "Give the cluster a worker with free cores", self._wait_limit)
        yield from relay("Spark", job, len(tasks), patience, partial(context.cancelJobGroup, group), is_busy)

    def close(self) -> None:
        if self._context and not self._given:
            self._context.stop()
        self._context = None

    def _start(self) -> SparkContext:
        if self._given:
            return SparkContext.getOrCreate()
        conf = SparkConf().setMaster(self._master).setAppName("minerai")
        conf.set("spark.ui.showConsoleProgress", "false").setExecutorEnv(pairs=list(ONE_THREAD.items()))
        defaults = {"PYSPARK_PYTHON": sys.executable, "LOG4J_CONFIGURATION_FILE": str(_LOG_SETTINGS)}
        if local := self._master.startswith("local"):
            conf.set("spark.ui.enabled", "false").set("spark.authenticate", "true")
        if local or self._master.startswith((f"spark://{_LOOPBACK}:", "spark://localhost:")):
            conf.set("spark.driver.host", _LOOPBACK).set("spark.driver.bindAddress", _LOOPBACK)
            defaults["SPARK_LOCAL_IP"] = _LOOPBACK
        try:
            with patch.dict(os.environ, defaults | dict(os.environ)):
                return SparkContext(conf=conf)
        except Exception as error:
            lines = [line.strip(": .") for line in str(error).splitlines()[:2]]
            way_out = "Check --spark-master" + f". {_NEEDS_JAVA}" * ("JAVA_GATEWAY" in lines[0])
            raise MineraiError(f"Spark did not start ({lines[-1]}). {way_out}.") from error


class _Stream(AccumulatorParam[list[Any]]):
    """On the driver, Spark adds each task's outcome once, as the task ends. This passes it on instead."""

    def __init__(self, hand_over: Callable[[Any], None] | None = None) -> None:
        self._hand_over = hand_over

    def __reduce__(self) -> tuple[Any, ...]:
        return _Stream, ()

    def zero(self, value: list[Any]) -> list[Any]:
        return []

    def addInPlace(self, held: list[Any], outcomes: list[Any]) -> list[Any]:
        if not self._hand_over:
            return held + outcomes
        for outcome in outcomes:
            self._hand_over(outcome)
        return held


def _check(master: str) -> None:
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=Path(home, "bin") if home else None):
        raise MineraiError(
            f"Spark needs Java, and {'JAVA_HOME' if home else 'PATH'} has none. {_NEEDS_JAVA}."
        )
    if not master.startswith(("local", "spark://", "k8s://", "yarn")) or master.startswith("localhost"):
        raise UsageError(
            f"{master} is no Spark master. Write spark://HOST:7077, k8s://URL, yarn or local[N]; "
            "Spark Connect cannot run this."
        )
    if master.startswith("spark://"):
        way_out = "Start it, or leave out --spark-master to run Spark on this machine"
        require_server("Spark master", master.removeprefix("spark://"), 7077, way_out)
