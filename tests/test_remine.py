import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from builders import citation, deletion, dump, run, write_xml
from services.servers import until

from minerai import Graph, MineraiError
from minerai.api import graph as graph_module
from minerai.engines import mining
from minerai.models.bundle import DEFAULT_BUNDLE
from minerai.store.folder import StoreFolder
from minerai.store.tables import Table

TEXTS = 30


@pytest.fixture(scope="module")
def new_models(tmp_path_factory):
    """The shipped models, except that they find no chemical-gene relation."""
    folder = shutil.copytree(DEFAULT_BUNDLE, tmp_path_factory.mktemp("models") / "new")
    manifest = json.loads((folder / "bundle.json").read_text())
    manifest["heads"]["chemprot"]["threshold"] = 2
    (folder / "bundle.json").write_text(json.dumps(manifest | {"id": "new"}))
    return folder


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    texts = [f"Imatinib inhibited KIT in {n} rats. Warfarin causes bleeding." for n in range(TEXTS + 1)]
    Graph(folder / "store").ingest(
        write_xml(folder / "a.xml", *(citation(n + 1, one) for n, one in enumerate(texts)))
    )
    Graph(folder / "store").ingest(write_xml(folder / "b.xml", deletion(1), citation(99, texts[-1])))
    return folder


@pytest.fixture
def store(original, tmp_path, monkeypatch):
    monkeypatch.setitem(mining._SHARD_TEXTS, "cpu", (5, 5))
    monkeypatch.setattr(mining, "_SECONDS_BETWEEN_COMMITS", 0)
    return shutil.copytree(original / "store", tmp_path / "store")


def support(store):
    return {edge.predicate: edge.support for edge in Graph(store).edges()}


def after_commit(monkeypatch, number, action):
    commit, count = Table.commit, iter(range(1, 999))

    def commit_then_act(table, *parts):
        commit(table, *parts)
        if table.path.name == "results" and next(count) == number:
            action()

    monkeypatch.setattr(Table, "commit", commit_then_act)


def test_it_gives_the_graph_of_a_fresh_ingest_and_going_back_mines_nothing(
    store, original, new_models, tmp_path, monkeypatch
):
    monkeypatch.setattr(graph_module, "_REMINE_ROUND", 17)
    before, graph = dump(Graph(store)), Graph(store, models=new_models)
    assert (Graph(store).outdated(), graph.outdated()) == (0, TEXTS + 1)
    assert (graph.remine().mined, graph.outdated(), graph.remine().mined) == (TEXTS, 0, 0)
    (fresh := Graph(tmp_path / "fresh", models=new_models)).ingest(original / "*.xml")
    assert dump(graph) == dump(fresh) != before

    back = Graph(store).remine()
    assert (back.mined, back.reused, dump(graph)) == (0, TEXTS, before)


def test_it_goes_on_from_where_it_was_stopped(store, new_models, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    after_commit(monkeypatch, 2, interrupt)
    with pytest.raises(KeyboardInterrupt):
        Graph(store, models=new_models).remine()
    assert Graph(store, models=new_models).remine().mined == TEXTS - 10
    assert support(store) == {"causes": TEXTS + 1}


def test_an_update_does_not_wait_for_it_to_end(store, new_models, tmp_path, monkeypatch):
    update = write_xml(tmp_path / "c.xml", citation(100, "Warfarin causes bleeding."), deletion(2))
    graph, updates, left_when_read = Graph(store, models=new_models), [], []

    def start_update():
        with pytest.raises(MineraiError, match="already mining"):
            graph.remine()
        updates.append(pool.submit(graph.ingest, update))
        until(StoreFolder(store).is_wanted)

    after_commit(monkeypatch, 1, start_update)
    after_commit(monkeypatch, 2, lambda: left_when_read.append(graph.outdated()))
    with ThreadPoolExecutor(1) as pool:
        graph.remine()
    assert updates[0].result().mined == 1
    assert left_when_read[0] >= TEXTS - 6
    assert (graph.outdated(), graph.status().up_to_date) == (0, True)
    assert support(store) == {"causes": TEXTS + 1}


def test_the_command_says_how_much_there_is_before_it_starts(store, new_models):
    arguments = ["remine", "--store", store, "--models", new_models]
    assert run(*arguments, "--dry-run", input="").stderr == "31 documents were mined with other models.\n"
    assert "inhibits" in support(store)
    lines = run(*arguments, "--quiet", input="").stderr.splitlines()
    assert lines == [
        "31 documents were mined with other models.",
        "Mined 30 texts again; indexed 31 documents.",
    ]
