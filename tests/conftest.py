import os
from pathlib import Path

import pytest
from hypothesis import settings

from minerai.mining.miner import Miner
from minerai.models.bundle import Bundle

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public corpora and sources."""
    if not os.environ.get("MINERAI_DATA"):
        pytest.skip("MINERAI_DATA is unset: this test needs the public corpora and sources")
    return Path(os.environ["MINERAI_DATA"]).resolve()


@pytest.fixture(scope="session", autouse=True)
def _no_settings_from_outside():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("MINERAI_", "AWS_", "RAY_ADDRESS"))]:
            if name not in ("MINERAI_DATA", "MINERAI_TEST_ELASTICSEARCH"):
                patch.delenv(name)
        # No test may reach AWS or its metadata service, whatever URL it names.
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:0")
        patch.setenv("AWS_REGION", "us-east-1")
        yield


@pytest.fixture(scope="session")
def miner():
    return Miner(Bundle.open())


@pytest.fixture(scope="session")
def piece_maker():
    return Bundle.open().piece_maker()
