"""Real servers on loopback. `make test-services` installs them, and runs these tests."""

import socket

import pytest
from services.clusters import *  # noqa: F403
from services.search_server import *  # noqa: F403


@pytest.fixture(scope="session")
def offline():
    """For whatever starts Ray or Spark, which bind wildcard addresses and look up host names."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.fail("run this with `make test-services`, in a network namespace that has only loopback")
