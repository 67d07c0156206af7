"""What a GPU actor does, as far as a CPU can show it."""

import pytest
import torch
from builders import DEMO, agreement

from minerai import MineraiError
from minerai.mining.miner import Miner, Text
from minerai.models.bundle import Bundle
from minerai.models.runtime import BATCH_SIZES
from minerai.models.torch_runtime import TorchRuntime
from minerai.sources.medline import read_medline
from minerai.text.candidates import find_candidates

TEXTS = [Text(one.sections, find_candidates(one.sections)) for one in read_medline(DEMO)]


@pytest.fixture(scope="module")
def exact():
    return Miner(Bundle.open(), precision="fp32")


def statements(miner, texts=TEXTS):
    return {
        (number, one["subject"], one["predicate"], one["object"])
        for number, findings in enumerate(miner.mine(texts))
        for one in findings["statements"]
    }


def with_memory_for(pieces, miner, monkeypatch):
    network = miner.predictor.runtime._network
    encode = network.encode

    def limited(ids, *rest):
        if ids.numel() > pieces:
            raise torch.OutOfMemoryError
        return encode(ids, *rest)

    monkeypatch.setattr(network, "encode", limited)
    monkeypatch.setattr(miner.predictor, "sizes", BATCH_SIZES["cuda"])


def test_batches_shrink_until_they_fit_and_nothing_is_lost(exact, monkeypatch):
    expected = statements(exact, TEXTS * 4)
    with_memory_for(150, exact, monkeypatch)
    assert statements(exact, TEXTS * 4) == expected
    assert exact.predictor.sizes.pieces <= 256


def test_a_gpu_too_small_for_any_batch_is_named(exact, monkeypatch):
    with_memory_for(5, exact, monkeypatch)
    with pytest.raises(MineraiError, match="--gpus-per-actor"):
        statements(exact)


def test_half_precision_finds_the_same_statements(exact, monkeypatch):
    expected = statements(exact)
    monkeypatch.setattr(exact.predictor, "runtime", TorchRuntime(exact.predictor.runtime._network, half=True))
    assert agreement(statements(exact), expected) >= 0.98


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_a_gpu_that_torch_cannot_use_is_named():
    with pytest.raises(MineraiError, match="CUDA build"):
        statements(Miner(Bundle.open(), device="cuda"))
