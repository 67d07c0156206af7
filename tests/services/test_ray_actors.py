import os
from contextlib import closing

import pytest
import torch
from builders import agreement

from minerai import Graph, MineraiError
from minerai.engines.ray_data import Ray
from minerai.ray_session import ray_session
from minerai.settings import Settings
from minerai.store.plans import Plan, Shard


def probe(folder, settings, texts=2000):
    """What each shard's actor was given."""

    class Job:
        def load(self, device, threads):
            import ray

            load = (os.getpid(), os.urandom(8))
            resources = ray.get_runtime_context().get_assigned_resources()
            visible = os.environ.get("CUDA_VISIBLE_DEVICES", "")
            return lambda shard: (shard, load, (device, resources.get("GPU", 0), visible))

    with closing(Ray(Settings(**settings), folder)) as engine:
        return list(zip(*engine.mine(Job(), Plan([Shard("plan", 0, texts)])), strict=True))


@pytest.mark.parametrize(
    ("settings", "given"),
    [
        ({}, ("cuda", 1, "0")),
        ({"gpus_per_actor": 0.5}, ("cuda", 0.5, "0")),
        # More actors than the cluster has CPUs for must not hang it.
        ({"gpus_per_actor": 0, "workers": 3}, ("cpu", 0, "")),
    ],
)
def test_actors_ask_for_gpus_take_their_device_and_load_once(joined, tmp_path, settings, given):
    shards, loads, devices = probe(tmp_path, settings)
    assert set(devices) == {given}
    assert len(set(loads)) == len({pid for pid, _ in loads}) < len(shards)
    assert sorted(row for _, start, size in shards for row in range(start, start + size)) == list(range(2000))


def test_a_gpu_that_does_not_come_free_is_waited_for_aloud_and_not_for_ever(joined, tmp_path, caplog):
    with ray_session(None, 0, 60):
        from ray.util import placement_group

        assert placement_group([{"GPU": 1}]).wait(30)
        with pytest.raises(MineraiError, match=r"Waited 2.5 s for 1 free GPU.*--gpus-per-actor 0"):
            probe(tmp_path, {"cluster_wait": 2.5})
    assert "Waiting for 1 free GPU" in caplog.text


def test_a_worker_that_cannot_see_the_store_says_so(joined, tmp_path):
    with pytest.raises(MineraiError, match="same path on every machine"):
        probe(tmp_path / "on another machine", {})


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_a_private_ray_does_not_wait_for_a_gpu_that_is_not_there(offline, tmp_path):
    with pytest.raises(MineraiError, match=r"this machine has 0.*--gpus-per-actor 0"):
        probe(tmp_path, {"gpus_per_actor": 1})
    import ray

    # Nor does a late call start another, with Ray's own defaults.
    with pytest.raises(Exception, match="not been started"):
        ray.cluster_resources()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="this machine has no GPU")
def test_an_actor_on_a_gpu_agrees_with_the_cpu(offline, data, tmp_path):
    files = data / "sources/medline/nlm/pubmed21n100*"
    on_gpu, on_cpu = Graph(tmp_path / "gpu"), Graph(tmp_path / "cpu", precision="fp32")
    on_gpu.ingest(files, stages="read")
    Graph(tmp_path / "gpu", engine="cluster", gpus_per_actor=1).ingest(stages="mine")
    on_gpu.index()
    on_cpu.ingest(files)
    assert agreement(*({one.id for one in graph.statements()} for graph in (on_gpu, on_cpu))) >= 0.98
