"""A standalone Spark cluster, a Ray cluster to join, and an S3 server."""

import json
import os
import subprocess
import sys
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

import pytest
from services.servers import PROGRAMS, free_port, listens, running, until

from minerai.places import to_place

__all__ = ["bucket", "joined", "ray_cluster", "s3_server", "spark_cluster"]

SPARK_PROGRAMS = Path(sys.executable).parent
# Two logical CPUs, and a GPU that exists only in Ray's books.
_RAY_HEAD = """
import functools, json, os, sys, time
from unittest.mock import patch
import ray
from minerai.ray_session import ray_session
with patch("ray.init", functools.partial(ray.init, num_gpus=1)), ray_session(None, 2, 60):
    address = ray.get_runtime_context().gcs_address
    with open(sys.argv[1], "w") as file:
        json.dump({"RAY_ADDRESS": address, "RAY_AUTH_TOKEN": os.environ["RAY_AUTH_TOKEN"]}, file)
    sys.stdin.read()
"""


class Cluster(NamedTuple):
    pid: int
    environment: dict[str, str]


def descendants(pid, named):
    """The processes below one that a test started, whose command lines hold `named`."""
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            for child in map(int, listing.read_text().split()):
                found += descendants(child, named)
                if named.encode() in Path(f"/proc/{child}/cmdline").read_bytes():
                    found.append(child)
    return found


def attempts_to_leave_the_machine():
    """Every try at an address beyond loopback, by any process in this network namespace."""
    names, counts = (line.split() for line in Path("/proc/net/snmp").read_text().splitlines()[:2])
    return int(counts[names.index("OutNoRoutes")])


@pytest.fixture(scope="session")
def s3_server(offline, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("s3"), free_port()
    keys = {"accessKey": "tests", "secretKey": uuid.uuid4().hex}
    identity = {"name": "tests", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    command = [PROGRAMS / "bin" / "weed", "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"]
    command += ["-s3", f"-s3.port={port}", f"-s3.port.grpc={free_port()}", f"-s3.config={folder}/s3.json"]
    command += ["-s3.port.iceberg=0", "-master.telemetry=false", "-master.raftHashicorp"]
    command += ["-master.volumeSizeLimitMB=500", "-volume.max=100", "-volume.minFreeSpace=0"]
    for part in ("master", "volume", "filer"):
        command += [f"-{part}.port={free_port()}", f"-{part}.port.grpc={free_port()}"]
    with (
        running(command, folder / "log", lambda: listens(port), cwd=folder),
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}")
        patch.setenv("AWS_ACCESS_KEY_ID", keys["accessKey"])
        patch.setenv("AWS_SECRET_ACCESS_KEY", keys["secretKey"])
        patch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
        to_place("s3://tests").fs.mkdir("tests")
        yield


@pytest.fixture
def bucket(s3_server):
    """An empty folder on S3."""
    return to_place(f"s3://tests/{uuid.uuid4().hex}")


@pytest.fixture(scope="module")
def spark_cluster(s3_server, tmp_path_factory):
    """A master, and a worker with two executors. They have the S3 server's settings."""
    folder, port = tmp_path_factory.mktemp("spark"), free_port()
    master = f"spark://127.0.0.1:{port}"
    quick = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    (folder / "spark-defaults.conf").write_text(
        f"spark.executor.cores 1\nspark.executor.memory 512m\nspark.ui.enabled false\n"
        f"spark.driver.extraJavaOptions {quick}\nspark.executor.extraJavaOptions {quick}\n"
    )
    settings = {
        "SPARK_CONF_DIR": str(folder),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
        "MINERAI_SPARK_MASTER": master,
    }
    options = {"env": os.environ | settings | {"SPARK_DAEMON_JAVA_OPTS": quick}, "cwd": folder}

    def daemon(name, *arguments):
        program = f"org.apache.spark.deploy.{name.lower()}.{name}"
        return [SPARK_PROGRAMS / "spark-class", program, "--host", "127.0.0.1", "--webui-port", 0, *arguments]

    log = folder / "log"
    with ExitStack() as stack:
        stack.enter_context(running(daemon("Master", "--port", port), log, lambda: listens(port), **options))
        worker = daemon("Worker", "--cores", 2, "--memory", "2g", "--work-dir", folder / "work", master)
        yield Cluster(stack.enter_context(running(worker, log, **options)).pid, settings)


@pytest.fixture(scope="session")
def ray_cluster(offline, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ray")
    command = [sys.executable, "-c", _RAY_HEAD, found := folder / "address.json"]
    with running(command, folder / "log", found.exists, stdin=subprocess.PIPE) as head:
        yield Cluster(head.pid, json.loads(until(found.read_text)))
        head.communicate(timeout=60)


@pytest.fixture
def joined(ray_cluster, monkeypatch):
    for name, value in ray_cluster.environment.items():
        monkeypatch.setenv(name, value)
