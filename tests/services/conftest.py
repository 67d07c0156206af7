"""Real servers on loopback. `make test-services` installs them, and runs these tests."""

from pathlib import Path

import pytest
from services.clusters import *  # noqa: F403
from services.search_server import *  # noqa: F403


@pytest.fixture(scope="session")
def offline():
    """For whatever starts Ray or Spark, which bind wildcard addresses and look up host names."""
    if Path("/proc/net/route").read_text().splitlines()[1:]:
        pytest.fail("run this with `make test-services`, in a network namespace that has only loopback")
