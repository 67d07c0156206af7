"""Threads stand in for the workers here. Real ones are in services/test_ray_train.py."""

from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from threading import Barrier

import pytest
import torch
from torch import nn

from minerai.training.team import Team


@pytest.fixture
def _three_threads_can_sum(monkeypatch):
    given, everyone = [], Barrier(3, timeout=30)

    def all_reduce(own):
        given.append(own.clone())
        everyone.wait()
        own.copy_(sum(given[-3:]))
        everyone.wait()

    monkeypatch.setattr(torch.distributed, "all_reduce", all_reduce)


@pytest.mark.usefixtures("_three_threads_can_sum")
def test_each_worker_gets_the_gradient_that_one_would_of_all_the_batches():
    torch.manual_seed(0)
    layers = {name: nn.Linear(4, 2) for name in ("frozen", "shared", "first", "second", "idle")}
    tables = {name: nn.Embedding(9, 4, sparse=True) for name in ("words", "idle_words")}
    alone = nn.ModuleDict(layers | tables)
    alone.frozen.requires_grad_(False)
    copies = [deepcopy(alone) for _ in range(3)]
    # The third worker has no batch.
    batches = [("first", [5, 1, 5]), ("second", [7, 5])]

    def loss(network, head, words):
        vectors = network.words(torch.tensor(words))
        return (network.frozen(vectors) * network.shared(vectors) * network[head](vectors)).sum()

    def work(rank):
        if rank < len(batches):
            loss(copies[rank], *batches[rank]).backward()
        Team(torch.device("cpu"), rank, 3).average_gradients(copies[rank].parameters(), len(batches))

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(work, range(3)))
    (sum(loss(alone, *batch) for batch in batches) / len(batches)).backward()

    def gradients(network):
        return {name: one.grad.to_dense() for name, one in network.named_parameters() if one.grad is not None}

    for copy in copies:
        torch.testing.assert_close(gradients(copy), gradients(alone))
        assert copy.words.weight.grad.coalesce().indices().tolist() == [[1, 5, 7]]
