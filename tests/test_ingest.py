import gzip
import os
import shutil
import signal
import subprocess
import time
from itertools import permutations
from random import Random

import pytest
from builders import DEMO, MINERAI, citation, deletion, dump, retraction_of, run, write_xml
from deltalake import DeltaTable

import minerai
from minerai import Graph

KIT, ABL = "Imatinib inhibits KIT.", "Imatinib inhibits ABL1."


@pytest.fixture
def graph(tmp_path):
    return Graph(tmp_path / "a store é")


def targets(graph):
    return {edge.object.name: edge.support for edge in graph.query("imatinib", predicate="inhibits").edges}


def test_a_second_ingest_does_nothing(graph):
    first, before = graph.ingest(DEMO), dump(graph)
    second = graph.ingest(DEMO)
    assert (first.files_read, first.mined, first.indexed) == (1, 6, 6)
    assert (second.files_read, second.mined, second.indexed) == (0, 0, 0)
    assert dump(graph) == before


def test_a_text_is_mined_once_whatever_documents_hold_it(graph, tmp_path):
    assert graph.ingest(write_xml(tmp_path / "a.xml", citation(1, KIT), citation(2, KIT))).mined == 1
    ids = [statement.id for statement in graph.statements()]
    assert (
        graph.ingest(write_xml(tmp_path / "b.xml", citation(1, KIT, year=2021, revised="2022-01-01"))).mined
        == 0
    )
    assert targets(graph) == {"KIT": 2}
    assert [(one.id, one.year) for one in graph.statements()] == list(zip(ids, (2021, 2020), strict=True))


def test_files_in_any_order_give_the_same_graph(tmp_path):
    notice = retraction_of(3)
    files = [
        write_xml(
            tmp_path / "pubmed24n0001.xml", *(citation(n, KIT, revised="2020-01-01") for n in (1, 2, 3, 4))
        ),
        write_xml(tmp_path / "pubmed24n0002.xml", citation(1, ABL, revised="2021-01-01"), deletion(2)),
        write_xml(
            tmp_path / "export.xml",
            citation(1, "Stale.", revised="2019-01-01"),
            citation(5, "Gone.", extra=notice),
        ),
    ]
    graphs = [Graph(tmp_path / f"store{number}") for number in range(7)]
    graphs[6].ingest(*files)
    for graph, order in zip(graphs, permutations(files), strict=False):
        for path in order:
            graph.ingest(path)
        assert dump(graph) == dump(graphs[6])
    assert {one.id: one.retracted for one in graphs[0].documents()} == {
        "PMID:1": False, "PMID:3": True, "PMID:4": False, "PMID:5": False,
    }  # fmt: skip
    assert targets(graphs[0]) == {"ABL1": 1, "KIT": 1}


def test_only_the_current_version_of_a_notice_retracts(graph, tmp_path):
    def retracted_after(*records):
        graph.ingest(write_xml(tmp_path / "next.xml", *records))
        return [document.id for document in graph.documents() if document.retracted]

    assert retracted_after(citation(9, "Gone.", extra=retraction_of(1))) == []
    assert retracted_after(citation(1, KIT), citation(2, ABL)) == ["PMID:1"]
    assert retracted_after(citation(9, "Gone.", revised="2021-01-01", extra=retraction_of(2))) == ["PMID:2"]
    assert retracted_after(deletion(9)) == []


def test_a_pipe_is_refused_before_it_is_drained(graph, tmp_path):
    os.mkfifo(tmp_path / "pipe.xml")
    with pytest.raises(minerai.UsageError, match="pipe"):
        graph.ingest(tmp_path / "pipe.xml")


def test_an_index_follows_tables_that_were_replaced(tmp_path):
    graph = Graph(tmp_path / "store")
    graph.ingest(write_xml(tmp_path / "a.xml", citation(1, KIT)))
    for name in ("files", "documents", "results"):
        shutil.rmtree(tmp_path / "store" / name)
    graph.ingest(write_xml(tmp_path / "b.xml", citation(2, ABL)))
    assert targets(graph) == {"ABL1": 1}


@pytest.mark.parametrize("pattern", ["documents/*.parquet", "results/_delta_log/*.json"])
def test_a_damaged_table_is_named(tmp_path, pattern):
    graph = Graph(tmp_path / "store")
    graph.ingest(path := write_xml(tmp_path / "a.xml", citation(1, KIT)))
    max((tmp_path / "store").glob(pattern)).write_bytes(b"damaged")
    with pytest.raises(minerai.MineraiError, match="is damaged"):
        graph.ingest(path)


def test_bad_input_is_listed_until_it_is_mended(graph, tmp_path):
    good = write_xml(tmp_path / "good.xml", citation(1, KIT))
    bad = write_xml(tmp_path / "bad.xml", citation("", ABL), citation(2, KIT))
    cut = tmp_path / "cut.xml.gz"
    cut.write_bytes(gzip.compress(DEMO.read_bytes())[:40])
    for _ in range(2):
        assert [reject.path for reject in graph.ingest(good, bad, cut).rejects] == [str(bad), str(cut)]
    assert graph.ingest(good).rejects == []
    assert (graph.status().documents, graph.status().rejected) == (2, 2)

    graph.ingest(write_xml(bad, citation(3, ABL), citation(2, KIT)))
    assert [reject.path for reject in graph.status().rejects] == [str(cut)]


def test_a_document_too_crowded_to_mine_is_set_aside_alone(graph, tmp_path):
    path = write_xml(
        tmp_path / "a.xml", citation(1, "We gave " + "aspirin, warfarin, " * 300), citation(2, KIT)
    )
    (reject,) = graph.ingest(path).rejects
    assert (reject.path, reject.place, targets(graph)) == (str(path), "PMID:1", {"KIT": 1})
    assert graph.status().rejects == graph.ingest(path).rejects == [reject]


def test_a_file_without_records_makes_an_empty_graph(graph, tmp_path):
    assert graph.ingest(write_xml(tmp_path / "empty.xml")).rejects == []
    assert (graph.status().documents, graph.status().up_to_date, graph.query().edges) == (0, True, [])


def test_a_new_lexicon_links_again_without_mining_and_is_kept(graph, tmp_path):
    graph.ingest(first := write_xml(tmp_path / "a.xml", citation(1, KIT)))
    before = dump(graph)
    (names := tmp_path / "names.tsv").write_text(
        "id\tname\ttype\tsynonyms\nOWN:1\tOur drug\tchemical\timatinib|ZX-1\n"
    )
    minerai.build_lexicon(names, out=tmp_path / "own.parquet")

    report = graph.relink(tmp_path / "own.parquet")
    graph.ingest(first, write_xml(tmp_path / "b.xml", citation(2, ABL)))

    assert (report.mined, report.relinked) == (0, 1)
    assert [edge.subject.concept_id for edge in graph.query("ZX-1").edges] == ["OWN:1"] * 2
    graph.relink("default")
    assert dump(graph)["statements"][0] == before["statements"][0]


def test_the_index_is_rebuilt_from_the_store(graph, tmp_path):
    graph.ingest(DEMO)
    before = dump(graph)
    (tmp_path / "a store é" / "index.sqlite").write_bytes(b"damaged" * 100)
    with pytest.raises(minerai.MineraiError, match="--rebuild"):
        graph.query()
    assert graph.index(rebuild=True) == 6
    assert dump(graph) == before


def test_other_tools_can_read_and_compact_the_tables(tmp_path):
    graph = Graph(tmp_path / "store")
    graph.ingest(write_xml(tmp_path / "a.xml", citation(1, KIT)))
    graph.ingest(write_xml(tmp_path / "b.xml", citation(2, ABL)))
    before = dump(graph)
    for name in ("files", "documents", "results"):
        table = DeltaTable(tmp_path / "store" / name)
        assert len(table.to_pyarrow_table(engine="datafusion")) == 2
        table.optimize.compact()
    graph.index(rebuild=True)
    assert dump(graph) == before


def test_killed_runs_end_in_the_graph_of_an_unbroken_one(tmp_path):
    drugs, genes = ["Imatinib", "Aspirin", "Gefitinib", "Celecoxib"], ["KIT", "EGFR", "COX-2"]
    records = [citation(n, f"{drugs[n % 4]} inhibited {genes[n % 3]} in {n} rats.") for n in range(1, 901)]
    files = [write_xml(tmp_path / f"{start}.xml", *records[start::3]) for start in range(3)]
    arguments = ["ingest", *files, "--workers", "2", "--store"]
    started = time.perf_counter()
    assert run(*arguments, tmp_path / "unbroken").returncode == 0
    seconds, random = time.perf_counter() - started, Random(0)

    for share in sorted(random.uniform(0.1, 0.8) for _ in range(8)):
        process = subprocess.Popen([*MINERAI, *arguments, tmp_path / "killed"], stderr=subprocess.PIPE)
        time.sleep(share * seconds)
        process.kill()
        # This returns only once the workers, which share the pipe, have gone too.
        process.communicate(timeout=60)
        assert process.returncode in (0, -signal.SIGKILL)

    assert run(*arguments, tmp_path / "killed").returncode == 0
    assert dump(Graph(tmp_path / "killed")) == dump(Graph(tmp_path / "unbroken"))


@pytest.mark.parametrize("crash_at", range(5))
def test_a_crash_before_any_commit_loses_nothing(tmp_path, monkeypatch, crash_at):
    from minerai.graph.sqlite_writer import SqliteWriter
    from minerai.store.tables import Table

    old = write_xml(tmp_path / "old.xml", citation(1, KIT), citation(2, KIT))
    new = write_xml(tmp_path / "new.xml", citation(1, ABL, revised="2021-01-01"), deletion(2))
    graph, steps = Graph(tmp_path / "store"), iter(range(99))
    graph.ingest(old)

    def crashing(step):
        def wrapped(self, first, *rest):
            if getattr(first, "rows", 1) and next(steps) == crash_at:
                raise KeyboardInterrupt
            return step(self, first, *rest)

        return wrapped

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        for owner, name in ((Table, "commit"), (SqliteWriter, "replace"), (SqliteWriter, "finish")):
            patch.setattr(owner, name, crashing(getattr(owner, name)))
        graph.ingest(new)

    assert graph.status().up_to_date == (crash_at == 0)
    if crash_at == 2:
        graph.index()
        assert not graph.status().up_to_date
    graph.ingest(new)
    assert (targets(graph), graph.status().documents, graph.status().edges) == ({"ABL1": 1}, 1, 1)


def test_real_abstracts_answer_a_query_for_donepezil(graph, data):
    assert graph.ingest(data / "sources/medline/alzheimer/pubmed_[5-7]00_to_*").rejects == []
    edges = graph.query("Aricept").edges
    assert ("Donepezil", "treats", "Alzheimer Disease") in [
        (e.subject.name, e.predicate, e.object.name) for e in edges
    ]
    assert all(edge.evidence[0].document_id.startswith("PMID:") for edge in edges)
