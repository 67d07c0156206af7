"""The stages apart, and what they ask of an engine."""

import shutil
import threading
from contextlib import closing

import pytest
from builders import DEMO, citation, deletion, dump, retraction_of, run, write_xml
from hypothesis import given
from hypothesis import strategies as st

from minerai import Graph, MineraiError, UsageError
from minerai.engines.remote import relay
from minerai.patience import Patience
from minerai.store import pending
from minerai.store.plans import Plan, Shard


def test_the_stages_one_by_one_give_the_graph_of_one_ingest(tmp_path):
    (whole := Graph(tmp_path / "whole")).ingest(DEMO)
    said = [
        run("ingest", "--quiet", "--store", tmp_path / "apart", "--stage", *arguments).stderr
        for arguments in (["read", DEMO], ["mine"], ["INDEX"])
    ]
    assert said == ["Read 1 of 1 files.\n", "Mined 6 new texts.\n", "Indexed 6 documents.\n"]
    assert dump(Graph(tmp_path / "apart")) == dump(whole)


def test_only_reading_takes_files(tmp_path):
    with pytest.raises(UsageError, match="Only the read stage"):
        Graph(tmp_path).ingest(DEMO, stages="mine")
    with pytest.raises(UsageError, match="read, mine, index"):
        Graph(tmp_path).ingest(DEMO, stages="parse")


def test_many_shares_resolve_as_one_does_and_mine_each_text_once(tmp_path, monkeypatch):
    records = [citation(n, f"Imatinib inhibited KIT in {n % 7} rats.") for n in range(1, 41)]
    changes = [
        deletion(3),
        citation(4, "New.", revised="2021-01-01"),
        citation(50, "No.", extra=retraction_of(5)),
    ]
    files = write_xml(tmp_path / "a.xml", *records), write_xml(tmp_path / "b.xml", *changes)
    Graph(tmp_path / "one").ingest(*files)
    monkeypatch.setattr(pending, "ROWS_AT_ONCE", 9)
    assert [Graph(tmp_path / "many").ingest(file).mined for file in files] == [7, 2]
    assert dump(Graph(tmp_path / "many")) == dump(Graph(tmp_path / "one"))


@given(st.lists(st.integers(0, 30), max_size=5), st.integers(1, 9), st.integers(0, 99))
def test_shards_cover_the_start_of_a_plan_once(sizes, most, limit):
    plan = Plan([Shard(str(number), 0, size) for number, size in enumerate(sizes)])

    def rows(shards):
        return [(file, row) for file, start, size in shards for row in range(start, start + size)]

    assert rows(plan.first(limit).shards(lambda left: min(most, -(-left // 2)))) == rows(plan.files)[:limit]


def test_a_file_that_only_workers_cannot_read_fails_the_run(tmp_path, monkeypatch):
    def elsewhere(path):
        raise FileNotFoundError(2, "No such file or directory")

    monkeypatch.setattr("minerai.engines.reading.open_stream", elsewhere)
    with pytest.raises(MineraiError, match="same path on every machine"):
        Graph(tmp_path).ingest(DEMO)


def test_a_result_that_a_cluster_lost_fails_the_run():
    with pytest.raises(MineraiError, match="lost the results of 1 tasks"):
        list(relay("Spark", lambda hand_over: hand_over("first"), 2, Patience("", "", 60), lambda: None))


def test_a_job_has_ended_by_the_time_that_its_caller_gives_up():
    cancelled, ended = threading.Event(), []

    def job(hand_over):
        hand_over("first")
        ended.append(cancelled.wait(30))

    with closing(relay("Ray", job, 2, Patience("", "", 60), cancelled.set)) as results:
        next(results)
    assert ended == [True]


def test_an_index_follows_a_store_that_was_restored_and_went_another_way(tmp_path):
    def ingest(pmid):
        graph.ingest(write_xml(tmp_path / f"{pmid}.xml", citation(pmid, f"Study {pmid}.")))

    graph = Graph(store := tmp_path / "store")
    ingest(1)
    shutil.copytree(store, tmp_path / "backup")
    ingest(2)
    for table in ("files", "documents", "results"):
        shutil.rmtree(store / table)
        (tmp_path / "backup" / table).rename(store / table)
    ingest(3)
    assert [document.id for document in graph.documents()] == ["PMID:1", "PMID:3"]
