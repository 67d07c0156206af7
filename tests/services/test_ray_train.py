"""Two real workers train two heads, each on a corpus of its own, so that each step leaves layers idle."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import pytest
import torch
from builders import ROOT
from services.clusters import attempts_to_leave_the_machine, descendants
from services.servers import running, until
from training.threads import training_in_threads
from training.tiny import PAIRED, make_encoder_and_corpus, recipe

import minerai
from minerai.models.bundle import Bundle
from minerai.places import to_place
from minerai.training.checkpoint import Checkpoint


@pytest.fixture(scope="module")
def folder(offline, tmp_path_factory):
    folder = make_encoder_and_corpus(tmp_path_factory.mktemp("ray-train"))
    # The first head has twice the batches, so that in some steps both workers train it.
    corpora = PAIRED.replace("{epochs}", "14", 1)
    recipe(folder, 'tests = [{task = "two", path = "test"}]', corpus=corpora, dev_share=0.4, epochs=7)
    # One thread a worker on any machine, since sums depend on it in their last digits.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_TRAIN_HEALTH_CHECK_INTERVAL_S", "0.3")
        yield folder
    torch.set_num_threads(threads)


def train(folder, out, **options):
    return minerai.train(folder / "recipe.toml", folder, folder / out, **options)


def is_alive(pid):
    try:
        return bool(Path(f"/proc/{pid}/cmdline").read_bytes())
    except OSError:
        return False


def listening(pids):
    sockets = subprocess.run(["ss", "-Hltnp"], capture_output=True, text=True, check=True).stdout.splitlines()
    return {
        line.split()[3].rpartition(":")[0] for line in sockets if any(f"pid={pid}," in line for pid in pids)
    }


@pytest.fixture(scope="module")
def survivor(folder, ray_cluster, s3_server):
    """A run that loses its driver on a joined cluster, goes on on a private Ray, and loses a worker there."""
    kept = to_place("s3://tests/survivor")
    job = [sys.executable, ROOT / "jobs/ray_train.py", folder / "recipe.toml", "--corpora", folder]
    job += ["--out", folder / "survivor", "--workers", 2, "--device", "cpu", "--checkpoints", kept]

    def saved():
        return [(file, file.stat().as_info()["ETag"]) for file in kept.glob("*/checkpoint.pt")]

    with running(job, folder / "log", saved, env=os.environ | ray_cluster.environment) as driver:
        until(lambda: "training: " in (folder / "log").read_text())
        workers = descendants(ray_cluster.pid, "RayTrainWorker")
        driver.kill()
    assert len(workers) == 2
    until(lambda: not any(map(is_alive, workers)))
    stopped, attempts = saved(), attempts_to_leave_the_machine()

    def kill_a_worker():
        until(lambda: saved() != stopped)
        started = descendants(os.getpid(), "RayTrainWorker")
        addresses = listening(started)
        os.kill(started[0], signal.SIGKILL)
        return addresses, len(Checkpoint.load(stopped[0][0]).losses)

    with ThreadPoolExecutor() as threads, redirect_stdout(StringIO()) as printed:
        killing = threads.submit(kill_a_worker)
        report = train(folder, "survivor", workers=2, checkpoints=str(kept))
    addresses, done = killing.result()
    assert addresses and addresses <= {"127.0.0.1", "[::ffff:127.0.0.1]"}
    assert (attempts_to_leave_the_machine(), printed.getvalue()) == (attempts, "")
    # The last workers went on from where the kill fell, which was before the end.
    total = len(Checkpoint.load(stopped[0][0]).losses)
    assert 0 < sum(worker.batches for worker in report.workers) <= total - done
    return report


@pytest.fixture(scope="module")
def alone(folder):
    return train(folder, "alone")


def test_two_workers_end_with_equal_weights_and_nearly_one_workers_loss(survivor, alone):
    first, second = survivor.workers
    assert first.weights == second.weights
    assert first.batches - second.batches in (0, 1)
    assert survivor.loss == pytest.approx(alone.loss, rel=0.25)
    assert survivor.scores[0][1].f1 == alone.scores[0][1].f1 == 100


def test_layers_that_are_idle_on_one_worker_learn_and_those_idle_on_both_rest(survivor):
    saved = Checkpoint.load(to_place(survivor.checkpoints) / "checkpoint.pt")
    updates = [int(state["step"]) for state in saved.optimisers[0]["state"].values()]
    assert max(updates) == (len(saved.losses) + 1) // 2
    # The second head has a third of the batches, and would have a third of the steps if it never shared one.
    assert max(updates) / 3 < min(updates) < max(updates)


def test_the_deaths_change_nothing_in_the_result(folder, survivor):
    with training_in_threads(2):
        unbroken = train(folder, "unbroken")
    assert Bundle.open(unbroken.bundle).manifest.id == Bundle.open(survivor.bundle).manifest.id


def test_workers_that_cannot_see_the_checkpoints_say_so(folder, joined, monkeypatch):
    monkeypatch.chdir(folder)
    # This path leads elsewhere in each process, as a local disk's does on each machine.
    with pytest.raises(minerai.MineraiError, match=r"^Not every worker can see .*--checkpoints\.$"):
        train(folder, "unshared", workers=1, device="cpu", checkpoints="/proc/self/cwd/unshared.checkpoints")


def test_workers_take_gpus_where_there_are_any_and_wait_for_them_aloud(folder, joined, caplog):
    with pytest.raises(minerai.MineraiError, match=r"2 free GPUs.*--device cpu"):
        train(folder, "waiting", workers=2, cluster_wait=2)
    assert "Waiting for 2 free GPUs" in caplog.text


def test_a_store_on_s3_keeps_a_promoted_bundle(folder, survivor, alone, bucket, monkeypatch):
    monkeypatch.setattr("minerai.models.bundle.DEFAULT_BUNDLE", alone.bundle)
    assert minerai.promote(survivor.bundle, folder, store=str(bucket)).passed
    assert minerai.evaluate("two", folder / "test", store=str(bucket)) == survivor.scores[0][1]
    assert minerai.rollback(str(bucket)).current is None
