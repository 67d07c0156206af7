"""Threads stand in for the workers here. Real ones are in services/test_ray_train.py."""

from copy import deepcopy

import pytest
import torch
from torch import nn
from training.threads import in_team, training_in_threads
from training.tiny import PAIRED, make_encoder_and_corpus, recipe

import minerai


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

    def work(team):
        if team.rank < len(batches):
            loss(copies[team.rank], *batches[team.rank]).backward()
        team.average_gradients(copies[team.rank].parameters(), len(batches))

    in_team(3, work)
    (sum(loss(alone, *batch) for batch in batches) / len(batches)).backward()

    def gradients(network):
        return {name: one.grad.to_dense() for name, one in network.named_parameters() if one.grad is not None}

    for copy in copies:
        torch.testing.assert_close(gradients(copy), gradients(alone))
        assert copy.words.weight.grad.coalesce().indices().tolist() == [[1, 5, 7]]


@pytest.mark.parametrize("extra", ["", "freeze_encoder = true"])
def test_a_team_of_another_size_finishes_a_run_with_each_batch_done_once(tmp_path, extra):
    path, seen = recipe(make_encoder_and_corpus(tmp_path), extra, epochs=1, corpus=PAIRED), set()

    def stop(done, _):
        if done == 10:
            raise KeyboardInterrupt

    with training_in_threads(2, stop), pytest.raises(KeyboardInterrupt):
        minerai.train(path, tmp_path, tmp_path / "bundle")
    with training_in_threads(4, lambda done, _: seen.add(done)):
        report = minerai.train(path, tmp_path, tmp_path / "bundle")
    # The checkpoint that was due after 7 batches came after 8. The last step is short of batches.
    assert sorted(seen) == [8, 12, 16, 20, 24, 26]
    assert [worker.batches for worker in report.workers] == [5, 5, 4, 4]
    assert len({worker.weights for worker in report.workers}) == 1
