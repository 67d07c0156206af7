"""Joining a Ray cluster, or starting a private one that contacts nothing outside this machine."""

import logging
import os
import secrets
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from unittest.mock import patch

from minerai.errors import MineraiError, UsageError, needs_extra
from minerai.patience import Patience, require_server

_PRIVATE_ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, this keeps Ray on loopback on Linux too.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_TRAIN_ENABLE_PREEMPTION_WATCHER": "0",
    "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
}
# Ray's core would print an error that is none for Ray Data's actors, and a stack dump on SIGTERM.
_QUIET_ENVIRONMENT = {"RAY_BACKEND_LOG_LEVEL": "fatal", "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1"}
_OBJECT_STORE_BYTES = 500_000_000
# The path of a Unix socket may have 107 bytes, of which Ray's own names take about 75.
_MAX_TEMPORARY_PATH = 20
_WAY_OUT = "Start it, or leave out --ray-address and RAY_ADDRESS to run Ray on this machine"


@dataclass(frozen=True)
class RayCluster:
    private: bool
    wait_limit: float

    def total(self, resource: str) -> float:
        """Of "CPU", "GPU" or "memory", on the nodes that are up."""
        import ray

        return float(ray.cluster_resources().get(resource, 0))

    def await_room(self, cpus: float, gpus: float, way_out: str, count: int = 1) -> None:
        """Return once `count` workers of this size fit. Asking is also what makes an autoscaler add nodes."""
        import ray
        from ray.util import placement_group, remove_placement_group

        kind, each = ("GPU", gpus) if gpus else ("CPU", cpus)
        wanted = f"{count * each:g} free {kind}{'s' * (count * each > 1)}"
        if self.private and count * each > self.total(kind):
            raise MineraiError(f"This needs {wanted}, and this machine has {self.total(kind):g}. {way_out}.")
        patience = Patience(f"{wanted} in the Ray cluster", way_out, self.wait_limit, quiet_seconds=3)
        room = placement_group([{"CPU": cpus, "GPU": gpus}] * count)
        try:
            while not room.wait(1):
                patience.wait()
        finally:
            if ray.is_initialized():
                remove_placement_group(room)


@contextmanager
def ray_session(
    address: str | None, cpus: int, wait_limit: float, *, on_s3: bool = False
) -> Iterator[RayCluster]:
    """Use the Ray that this process has joined, or the one at `address` or RAY_ADDRESS, or a private one.

    `cpus` is how many logical CPUs a private one has.
    """
    check_ray(address)
    address, joined = _chosen(address), _is_joined()
    private = not (joined or address)
    with ExitStack() as stack:
        environment = _QUIET_ENVIRONMENT | dict(os.environ) | (_PRIVATE_ENVIRONMENT if private else {})
        stack.enter_context(patch.dict(os.environ, environment))
        # Workers that use S3 may need the metadata service, for the machine's own role.
        if private and not on_s3:
            os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
        import ray

        if not joined:
            # For good, since a late call after the shutdown would start a default Ray, which reaches out.
            ray._private.auto_init_hook.enable_auto_connect = False
        # Ray tells of each dead worker on standard output, whatever it was asked.
        stack.enter_context(patch("ray._private.worker.print_to_stdstream", lambda *_, **__: None))
        if private:
            _start_private(ray, cpus, stack)
        elif not joined:
            stack.callback(ray.shutdown)
            _init(ray, address)
        yield RayCluster(private, wait_limit)


def check_ray(address: str | None) -> None:
    """Fail now if `ray_session` surely would, without importing Ray."""
    with needs_extra("ray"):
        for package in ("ray", "pandas"):
            if not find_spec(package):
                raise ModuleNotFoundError(name=package)
    if _is_joined() or (address := _chosen(address)) in (None, "auto"):
        return
    if "://" in str(address):
        raise UsageError(
            f"{address}: Ray Data and Ray Train need the head's own address, such as head:6379. "
            "From outside the cluster, use `ray job submit`."
        )
    require_server("Ray cluster", str(address), 6379, _WAY_OUT)


def _chosen(address: str | None) -> str | None:
    address = address or os.environ.get("RAY_ADDRESS")
    return None if address in ("", "local") else address


def _is_joined() -> bool:
    return bool((ray := sys.modules.get("ray")) and ray.is_initialized())


def _init(ray: Any, address: str | None, **options: Any) -> None:
    """Ray's core announces its log level on the standard error descriptor, past Python."""
    with Path(os.devnull).open("wb") as nowhere, open(os.dup(2), "wb") as stderr:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except Exception as error:
            failed = "Ray did not start" if address == "local" else f"Cannot join Ray at {address}"
            raise MineraiError(f"{failed}: {' '.join(str(error).split())}") from error
        finally:
            os.dup2(stderr.fileno(), 2)


def _start_private(ray: Any, cpus: int, stack: ExitStack) -> None:
    parent = tempfile.gettempdir() if len(tempfile.gettempdir()) <= _MAX_TEMPORARY_PATH else "/tmp"
    scratch = stack.enter_context(tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True))
    # Ray read this variable when it was imported, which the user's program may have done already.
    stack.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
    # A token for this cluster alone keeps the machine's other users out. Ray holds on to the last it read.
    stack.enter_context(patch.dict(os.environ, RAY_AUTH_TOKEN=secrets.token_hex(32)))
    tokens = ray._raylet.AuthenticationTokenLoader.instance()
    tokens.reset_cache()
    stack.callback(tokens.reset_cache)
    stack.callback(ray.shutdown)
    with patch.dict(os.environ, HOME=str(_home_with_bootstrap_file(Path(scratch, "home")))):
        _init(
            ray,
            "local",
            num_cpus=cpus,
            include_dashboard=False,
            # Otherwise Ray asks Google's metadata server about TPUs.
            resources={"TPU": 0},
            object_store_memory=_OBJECT_STORE_BYTES,
            _temp_dir=scratch,
        )


def _home_with_bootstrap_file(home: Path) -> Path:
    """Without this file, Ray asks three clouds' metadata servers where it runs, even with statistics off."""
    home.mkdir()
    (bootstrap := home / "ray_bootstrap_config.yaml").write_text("{}")
    # Workers still need the user's credentials, caches and packages.
    for entry in Path.home().glob("*"):
        if entry.name != bootstrap.name:
            (home / entry.name).symlink_to(entry)
    return home
