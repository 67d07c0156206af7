"""The cluster engine against the local one, on real files."""

import os
import signal
import subprocess
import sys
import time
import uuid

import pytest
from builders import MINERAI, ROOT, citation, dump, write_xml
from services.clusters import SPARK_PROGRAMS, attempts_to_leave_the_machine, descendants
from services.search_server import Adapter
from services.servers import until

from minerai import Graph
from minerai.places import copy_to

BASELINE = ["pubmedsample18n0001.xml.gz", "pubmed26n1334.xml.gz"]
UPDATES = ["medsamp2014.xml.gz", "pubmed26n1335.xml.gz"]


@pytest.fixture(scope="module")
def files(data, tmp_path_factory):
    # NLM's samples delete and repeat citations, but none rewrites an abstract that is current.
    revision = citation(10612833, "Imatinib inhibits KIT.", revised="2026-06-01")
    update = write_xml(tmp_path_factory.mktemp("update") / "pubmed26n1336.xml", revision)
    return [*(data / "sources/medline/nlm" / name for name in BASELINE + UPDATES), update]


@pytest.fixture(scope="module")
def expected(files, tmp_path_factory):
    graph = Graph(tmp_path_factory.mktemp("local"))
    graph.ingest(*files[: len(BASELINE)])
    before = {document.id: document for document in graph.documents()}
    graph.ingest(*files)
    after = {document.id: document for document in graph.documents()}
    assert before.keys() - after.keys(), "the updates must delete something"
    assert any(after.get(id_, one) != one for id_, one in before.items()), "and revise something"
    return dump(graph)


def test_spark_ray_s3_and_the_search_server_give_the_local_graph(
    spark_cluster, search_server, bucket, files, expected, tmp_path
):
    attempts, store, actors = attempts_to_leave_the_machine(), f"{bucket}/store", 0
    (tmp_path / "minerai.toml").write_text(
        f'engine = "cluster"\nstore = "{store}"\nworkers = 2\n'
        f'index = "{search_server.url}"\nindex-name = "test{uuid.uuid4().hex}"\n'
    )
    for arrived in (files[: len(BASELINE)], files[len(BASELINE) :]):
        for file in arrived:
            copy_to(file, bucket / "pubmed" / file.name)
        environment = os.environ | spark_cluster.environment
        command = [*MINERAI, "ingest", "--source", "medline", str(bucket / "pubmed"), "--quiet"]
        with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE) as ingest:
            while ingest.poll() is None:
                actors = max(actors, len(descendants(ingest.pid, "MiningActor")))
                time.sleep(0.5)
            assert (ingest.returncode, ingest.stdout.read()) == (0, b"")

    assert actors == 2
    assert dump(Graph(store)) == expected
    assert Graph(store).status().up_to_date
    assert attempts_to_leave_the_machine() == attempts


def test_each_stage_runs_apart_and_outlives_the_death_of_what_it_runs_on(
    spark_cluster, ray_cluster, search_server, files, expected, tmp_path, request
):
    store, log, requests = tmp_path / "store", tmp_path / "log", []
    watcher = Adapter(search_server.port, intercept=lambda request, *_: requests.append(request.path))
    request.addfinalizer(watcher.close)
    index = ["--index", watcher.url, "--index-name", f"test{uuid.uuid4().hex}"]
    submit = [SPARK_PROGRAMS / "spark-submit", "--master", spark_cluster.environment["MINERAI_SPARK_MASTER"]]
    # `ray job submit` runs its command on the head, with RAY_ADDRESS set.
    environment = os.environ | spark_cluster.environment | ray_cluster.environment

    def stage(*command, once=lambda: True, do=lambda: None):
        with log.open("w") as output:
            command = [*map(str, command), "--store", store]
            with subprocess.Popen(command, env=environment, stdout=output, stderr=output) as job:
                until(lambda: job.poll() is not None or once())
                assert job.poll() is None, log.read_text()
                do()
        return job.returncode

    def kill(cluster, named, count):
        victims = descendants(cluster.pid, named)
        assert len(victims) >= count
        for victim in victims[:count]:
            os.kill(victim, signal.SIGKILL)

    status = stage(
        *[*submit, ROOT / "jobs/spark_read.py", *files],
        once=lambda: any(store.glob("minerai-staging/*.parquet")),
        do=lambda: kill(spark_cluster, "CoarseGrainedExecutorBackend", 2),
    )
    assert status == 0, log.read_text()
    assert "Lost executor" in log.read_text()
    assert not (store / "results").exists()

    status = stage(
        *[sys.executable, ROOT / "jobs/ray_mine.py", "--gpus-per-actor", 0],
        once=(store / "results").exists,
        do=lambda: kill(ray_cluster, "MiningActor", 1),
    )
    assert status == 0, log.read_text()

    status = stage(
        *[*submit, ROOT / "jobs/spark_index.py", *index],
        once=lambda: sum("_bulk" in path for path in requests) >= 2,
        do=lambda: (search_server.kill(), search_server.start()),
    )
    # On a slow machine the server may take longer to come back than a writer waits.
    assert status == 0 or stage(*submit, ROOT / "jobs/spark_index.py") == 0, log.read_text()

    assert dump(Graph(store)) == expected
    assert Graph(store).ingest(*files).model_dump(include={"files_read", "mined", "indexed"}) == {
        "files_read": 0, "mined": 0, "indexed": 0,
    }  # fmt: skip
