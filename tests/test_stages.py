"""The stages apart, and what the cluster engine says before it starts anything."""

import os
import subprocess
import sys

import pytest
from builders import DEMO, citation, deletion, dump, retraction_of, run, write_xml
from hypothesis import given
from hypothesis import strategies as st
from services.servers import free_port

from minerai import Graph, UsageError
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


@pytest.mark.parametrize(
    ("absent", "environment", "way_out"),
    [
        ("pyspark", {}, "pip install '.[spark]'"),
        ("ray", {}, "pip install '.[ray]'"),
        ("s3fs", {"MINERAI_STORE": "s3://tests/store"}, "pip install '.[s3]'"),
        ("", {"PATH": "", "JAVA_HOME": ""}, "Install Java 17"),
        ("", {"JAVA_HOME": "nowhere"}, "JAVA_HOME has none"),
        ("", {"MINERAI_SPARK_MASTER": "spark://127.0.0.1:{port}"}, "leave out --spark-master"),
        ("", {"MINERAI_RAY_ADDRESS": "127.0.0.1:{port}"}, "leave out --ray-address"),
        ("", {"RAY_ADDRESS": "ray://127.0.0.1:{port}"}, "ray job submit"),
    ],
)
def test_what_is_missing_is_named_in_one_line_before_any_work(tmp_path, absent, environment, way_out):
    # A `java` that is found and never run, so that this needs none.
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "java").touch(0o755)
    settings = {name: value.format(port=free_port()) for name, value in environment.items()}
    program = f"import sys; sys.modules[{absent!r}] = None; from minerai.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", program, "ingest", "--source", "medline", DEMO, "--engine", "cluster"],
        env=os.environ | {"JAVA_HOME": str(tmp_path)} | settings,
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    (line,) = done.stderr.splitlines()
    assert way_out in line
    assert done.returncode in (1, 2)
    assert not (tmp_path / "minerai-store").exists()
