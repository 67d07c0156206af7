"""Waiting for a cluster, neither in silence nor for ever."""

import logging
import time

from minerai.errors import MineraiError

_log = logging.getLogger(__name__)


class Patience:
    def __init__(self, awaited: str, way_out: str, limit: float, quiet_seconds: float = 15) -> None:
        self._awaited, self._way_out, self._limit, self._quiet = awaited, way_out, limit, quiet_seconds
        self.reset()

    def reset(self) -> None:
        self._since, self._told = time.monotonic(), False

    def wait(self) -> None:
        """Call it about once a second while nothing happens."""
        waited = time.monotonic() - self._since
        if waited > self._limit:
            raise MineraiError(
                f"Waited {self._limit:g} s for {self._awaited}. {self._way_out}, or raise --cluster-wait."
            )
        if waited > min(self._quiet, self._limit / 2) and not self._told:
            self._told = True
            _log.warning("Waiting for %s, for up to %g s.", self._awaited, self._limit)


def require_server(kind: str, addresses: str, default_port: int, way_out: str) -> None:
    """Spark and Ray try a dead address for a minute or more. `addresses` may be several, with commas."""
    import socket
    from urllib.parse import urlsplit

    for address in addresses.split(","):
        try:
            parts = urlsplit(f"//{address}")
            socket.create_connection((parts.hostname, parts.port or default_port), timeout=10).close()
            return
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
    raise MineraiError(f"No {kind} answers at {addresses} ({cause}). {way_out}.")
