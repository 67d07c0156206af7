"""The Elasticsearch index. With MINERAI_TEST_ELASTICSEARCH=URL, on that server and without the adapter."""

import json
import os
import re
import shutil
import subprocess
import threading
import uuid
from base64 import b64encode
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from random import Random

import pytest
from builders import ROOT, dump, run
from graph.test_index_contract import *  # noqa: F403
from graph.test_index_contract import PAPERS
from graph.written import commit, indexed, paper, random_papers, said
from services.search_server import Adapter

from minerai import Graph, MineraiError
from minerai.graph.elastic import address, client, writer
from minerai.graph.elastic.mappings import KINDS
from minerai.graph.elastic.server import Server
from minerai.settings import Settings

REAL = os.environ.get("MINERAI_TEST_ELASTICSEARCH")
CA_FILE = os.environ.get("MINERAI_INDEX_CA_FILE") if REAL else None
CHANGES = [paper(7, said("warfarin", "treats", "pain")), paper(20, said("Zed", "inhibits", "TNF-α"))], [2, 11]


@pytest.fixture(scope="module")
def url(request):
    return REAL or request.getfixturevalue("search_server").url


@pytest.fixture(scope="module")
def raw(url):
    return client.connect(Server.at(url, Settings(index_ca_file=CA_FILE)))


@pytest.fixture(scope="module")
def where(url, raw):
    prefix, numbers = f"minerai-test-{uuid.uuid4().hex[:8]}", count()
    yield lambda: {"index": url, "index_name": f"{prefix}-{next(numbers)}", "index_ca_file": CA_FILE}
    for index in raw.mappings([f"{prefix}-*"]):
        raw.call(lambda es, index=index: es.indices.delete(index=index))


@pytest.fixture(scope="module")
def shared(where, tmp_path_factory):
    """The options of a graph that no test changes."""
    options = where() | {"store": tmp_path_factory.mktemp("store")}
    indexed(papers=PAPERS, **options)
    return options


@pytest.fixture(scope="module")
def graph(shared):
    return Graph(**shared)


@pytest.fixture
def adapter(request, monkeypatch):
    """Another adapter before the same server, for a test to interfere with."""
    if REAL:
        pytest.skip("this needs the adapter")
    monkeypatch.setattr(client, "BACK_OFF_SECONDS", 0.0005)
    with closing(Adapter(request.getfixturevalue("search_server").port)) as made:
        yield made


def indexes(raw, options):
    return sorted(raw.mappings([f"{options['index_name']}-*"]))


def embedded(store):
    graph = Graph(shutil.copytree(store, store.with_name(uuid.uuid4().hex)), index="embedded", workers=1)
    graph.index()
    return graph


def failure(status, kind):
    return {"status": status, "error": {"type": kind, "reason": "planted"}}


def reply(body):
    return body.get("status", 200), json.dumps(body).encode()


def refusing_items(body, forward, refusal):
    """Of a bulk request, withhold each item for which `refusal` gives a result."""
    lines, results, passed = iter(body.splitlines(keepends=True)), [], b""
    for line in lines:
        ((action, target),) = json.loads(line).items()
        line += b"" if action == "delete" else next(lines)
        refused = refusal(target["_id"])
        results.append(refused and {action: target | refused})
        passed += b"" if refused else line
    real = iter(json.loads(forward(passed)[1])["items"] if passed else ())
    return reply({"items": [result or next(real) for result in results]})


def test_the_examples_in_the_docs_give_the_right_answers(shared, raw):
    text = (ROOT / "docs" / "elasticsearch.md").read_text("utf-8")
    named, treated, evidence, worded, recent = (
        [
            hit["_source"]["record"]
            for hit in raw.search(f"{shared['index_name']}-{kind}", json.loads(body))["hits"]["hits"]
        ]
        for kind, body in re.findall(r"```\nGET minerai-(\w+)/_search\n(.*?)```", text, re.DOTALL)
    )
    assert [one["node"]["id"] for one in named] == ["MESH:D001241"]
    assert [(one["object"]["name"], one["support"]) for one in treated] == [("Pain", 2)]
    assert [one["document_id"] for one in evidence] == ["PMID:2", "PMID:1", "PMID:3"]
    assert [one["document_id"] for one in worded] == ["PMID:3"]
    assert [one["subject"]["name"] for one in recent] == ["XQ-17", "Aspirin"]


def test_the_mappings_are_the_published_ones_and_strict(shared, raw):
    for kind in KINDS:
        published = json.loads((ROOT / "schemas" / f"elasticsearch-{kind}.json").read_text())["mappings"]
        (mappings,) = raw.mappings([alias := f"{shared['index_name']}-{kind}"]).values()
        assert mappings["properties"].keys() == published["properties"].keys()
        with pytest.raises(MineraiError, match=r"1 of 1 items.*strict_dynamic_mapping"):
            raw.write(alias, {"stray": b'{"colour": "red"}'})


def test_paging_goes_past_ten_thousand_hits(where, tmp_path, monkeypatch):
    monkeypatch.setattr(address, "_SHARD_DOCUMENTS", 6000)
    monkeypatch.setattr(writer, "_CLAIMS_AT_ONCE", 1500)
    size, random = 10_050, Random(0)
    papers = [
        paper(
            n,
            said("aspirin", "treats", "pain", random.random()),
            said(f"Q{n}", "treats", "pain"),
            year=1990 + n % 9,
        )
        for n in range(size)
    ]
    commit(tmp_path, papers)
    graph = Graph(tmp_path, workers=2, **where())
    graph.index()

    edges = graph.query("pain", limit=0, evidence=0).edges
    assert len({edge.id for edge in edges}) == len(edges) == size + 1
    assert edges[0].support == size
    scores = sorted((findings["statements"][0]["score"] for _, findings in papers), reverse=True)
    for limit in (3, 2 * size):
        assert [one.score for one in graph.query("aspirin", evidence=limit).edges[0].evidence] == scores[
            :limit
        ]
    assert len({one.id for one in graph.search("aspirin", limit=0).statements}) == size
    assert [len(set(records)) for records in dump(graph).values()] == [size, 4 * size, 2 * size, size + 1]


def test_years_rerank_edges_whose_support_is_spread_over_many(where, tmp_path):
    random = Random(0)
    names = [f"Q{int(random.paretovariate(0.3))}" for _ in range(3000)]
    papers = [
        paper(
            n,
            said(name, "treats", "pain"),
            said("Zed", "interacts_with", f"{name}x"),
            year=random.randrange(1950, 2025),
        )
        for n, name in enumerate(names)
    ]
    graph = indexed(tmp_path, papers, **where())
    recent = Counter(
        name for name, (citation, _) in zip(names, papers, strict=True) if citation["year"] >= 1970
    )
    edges = graph.query("pain", years=(1970, None), evidence=0).edges
    assert [edge.support for edge in edges] == [count for _, count in recent.most_common(20)]


def test_a_store_remembers_its_index_but_not_what_a_reader_names(shared, tmp_path, monkeypatch):
    monkeypatch.setenv("MINERAI_INDEX_CA_FILE", CA_FILE or "")
    with pytest.raises(MineraiError, match="no index yet"):
        Graph(shared["store"], index="embedded").status()
    with pytest.raises(MineraiError, match="does not exist"):
        Graph(**shared | {"index_name": f"{shared['index_name']}-none"}).status()
    given = ["--index", REAL] if REAL else []  # Only for its credentials.
    assert json.loads(run("status", "--json", "--store", shared["store"], *given).stdout)["edges"] == 5


def test_only_a_rebuild_takes_an_index_from_another_store(where, tmp_path):
    options = where()
    first = indexed(tmp_path / "first", PAPERS, **options)
    commit(tmp_path / "second", PAPERS[:1])
    second = Graph(tmp_path / "second", **options)
    for attempt in (second.index, second.query):
        with pytest.raises(MineraiError, match=r"another store.*--index-name.*--rebuild"):
            attempt()
    with pytest.raises(MineraiError, match="is a copy"):
        Graph(shutil.copytree(tmp_path / "first", tmp_path / "copy"), **options).index()
    assert first.status().documents == len(PAPERS)

    moved = Graph((tmp_path / "first").rename(tmp_path / "moved"), **options)
    assert moved.index() == 0
    second.index(rebuild=True)
    assert second.status().documents == 1
    with pytest.raises(MineraiError, match="another store"):
        moved.status()


def test_an_index_that_minerai_did_not_make_is_left_alone(where, raw, tmp_path):
    options = where()
    raw.call(lambda es: es.indices.create(index=f"{options['index_name']}-documents"))
    commit(tmp_path, PAPERS)
    with pytest.raises(MineraiError, match="did not make"):
        Graph(tmp_path, **options).index(rebuild=True)
    assert indexes(raw, options) == [f"{options['index_name']}-documents"]


def test_readers_notice_nothing_of_a_rebuild(shared, graph, raw):
    def read():
        return graph.query("aspirin"), list(graph.export("statements")), graph.status()

    def keep_reading():
        reads = 0
        while not done.is_set():
            assert read() == expected
            reads += 1
        return reads

    expected, before, done = read(), indexes(raw, shared), threading.Event()
    with ThreadPoolExecutor() as pool:
        reading = pool.submit(keep_reading)
        try:
            for _ in range(2):
                graph.index(rebuild=True)
        finally:
            done.set()
        assert reading.result() > 2
    assert len(after := indexes(raw, shared)) == len(KINDS)
    assert not set(before) & set(after)


def test_a_killed_rebuild_leaves_the_old_graph_and_is_cleared_away(shared, graph, raw, monkeypatch):
    def killed(*_):
        raise KeyboardInterrupt

    before, names = dump(graph), indexes(raw, shared)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(writer.ElasticWriter, "keep", killed)
        graph.index(rebuild=True)
    assert (dump(graph), graph.status().up_to_date) == (before, True)
    assert len(indexes(raw, shared)) > len(names)
    assert (graph.index(), indexes(raw, shared)) == (0, names)


def test_an_update_cut_off_after_any_write_is_completed_by_the_next(where, tmp_path, monkeypatch):
    """The store moves on between attempts, so the next one cannot just write the same again."""
    graph, random = indexed(store := tmp_path / "store", PAPERS, **where()), Random(0)
    write = client.Client.write

    for kind in ("stale", "statements", "documents", "edges", "concepts"):

        def cut_off(self, index, sources, kind=kind):
            write(self, index, sources)
            if f"-{kind}-" in index:
                raise KeyboardInterrupt

        commit(store, random_papers(random, random.sample(range(1, 14), 6)), [14 - len(kind)])
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(client.Client, "write", cut_off)
            graph.index()
        assert not graph.status().up_to_date
        if kind in ("statements", "documents"):
            commit(store, deleted=random.sample(range(1, 14), 5))
            graph.index()
            assert dump(graph) == dump(embedded(store))
    graph.index()
    assert answers(graph) == answers(embedded(store))  # noqa: F405


def test_a_task_may_run_twice_and_in_any_order(where, tmp_path, monkeypatch):
    def twice(_, work, tasks, **__):
        for task in tasks:
            work(task)
        return map(work, reversed(tasks))

    graph = indexed(store := tmp_path / "store", PAPERS, **where())
    commit(store, *CHANGES)
    with monkeypatch.context() as patch:
        patch.setattr("minerai.engines.local.LocalEngine.map", twice)
        patch.setattr("minerai.engines.indexing._SHARD_DOCUMENTS", 1)
        patch.setattr(writer, "_NOTES_A_SHARE", 5)
        graph.index()
    assert dump(graph) == dump(embedded(store))


def test_a_busy_server_is_waited_for_and_a_lost_item_is_never_passed_over(where, adapter, tmp_path):
    random, busy = Random(0), failure(429, "es_rejected_execution_exception")

    def overloaded(request, body, forward):
        if random.random() < 0.2:
            return reply(busy)
        return "_bulk" in request.path and refusing_items(
            body, forward, lambda _: random.random() < 0.2 and busy
        )

    def losing(fault):
        return lambda request, body, forward: (
            "_bulk" in request.path
            and refusing_items(body, forward, lambda id_: id_ == "PMID:11/0" and fault)
        )

    adapter.intercept = overloaded
    graph = indexed(store := tmp_path / "store", PAPERS, **where() | {"index": adapter.url})
    assert dump(graph) == dump(embedded(store))

    commit(store, *CHANGES)
    for fault in (
        busy,
        failure(404, "index_not_found_exception"),
        failure(503, "unavailable_shards_exception"),
    ):
        adapter.intercept = losing(fault)
        with pytest.raises(MineraiError, match=f"did not take 1 of .*PMID:11/0: {fault['error']['type']}"):
            graph.index()
        assert not graph.status().up_to_date
    adapter.intercept = lambda request, *_: "_bulk" in request.path and reply(busy)
    with pytest.raises(MineraiError, match="too busy"):
        graph.index()
    adapter.intercept = None
    graph.index()
    assert dump(graph) == dump(embedded(store))


@pytest.mark.parametrize("path", ["/_search", "/_msearch"])
@pytest.mark.parametrize(
    "fault",
    [
        {"timed_out": True},
        {"_shards": {"total": 2, "successful": 1, "failed": 1}},
        {"_shards": {"total": 2, "successful": 1, "failed": 0}},
    ],
)
def test_a_partial_answer_is_an_error(shared, adapter, path, fault):
    def spoil(request, body, forward):
        whole = json.loads(forward(body)[1])
        if path in request.path:
            whole.get("responses", [whole])[-1].update(fault)
        return reply(whole)

    adapter.intercept = spoil
    with pytest.raises(MineraiError, match="Check its health"):
        Graph(**shared | {"index": adapter.url}).query("aspirin")


def test_credentials_are_sent_and_never_shown_or_stored(shared, adapter, monkeypatch, caplog):
    basic = b64encode(b"me:hunter2/@").decode()
    accepted = {f"Basic {basic}", "ApiKey aHVudGVyMg=="}
    adapter.intercept = lambda request, *_: (
        request.headers["Authorization"] not in accepted and reply(failure(401, "security_exception"))
    )
    caplog.set_level("DEBUG")
    options = shared | {"index": adapter.url}
    for wrong in ({}, {"index_user": "me", "index_password": "hunter2"}, {"index_api_key": "hunter2"}):
        with pytest.raises(MineraiError, match="MINERAI_INDEX_API_KEY") as refusal:
            Graph(**options | wrong).index()
        assert "hunter2" not in str(refusal.value)
    assert Graph(**options, index_user="me", index_password="hunter2/@").status().edges == 5
    assert Graph(**options | {"index": adapter.url.replace("//", "//me:hunter2%2F%40@")}).index() == 0
    monkeypatch.setenv("MINERAI_INDEX_API_KEY", "aHVudGVyMg==")
    assert Graph(shared["store"]).status().edges == 5

    stored = b"".join(path.read_bytes() for path in shared["store"].glob("*.json")).decode()
    assert adapter.url in stored
    assert not [secret for secret in ("hunter2", basic, "aHVudGVyMg") if secret in stored + caplog.text]
    Graph(**shared).index()


def test_tls_trusts_only_the_named_authority_and_workers_need_no_file(where, adapter, tmp_path, monkeypatch):
    def certificate(name):
        files = tmp_path / f"{name}.crt", tmp_path / f"{name}.key"
        command = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=test"
        )
        more = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", files[0], "-keyout", files[1]]
        subprocess.run([*command.split(), *more], check=True, capture_output=True)
        return files

    ours, other = certificate("ours"), certificate("other")
    commit(store := tmp_path / "store", PAPERS)
    with closing(Adapter(adapter.upstream, ours)) as secure:
        options = where() | {"index": secure.url}
        for authority in (None, other[0]):
            with pytest.raises(MineraiError, match=r"Cannot trust.*MINERAI_INDEX_CA_FILE"):
                Graph(store, **options | {"index_ca_file": authority}).index()
        shutil.copy(ours[0], gone := tmp_path / "gone.crt")
        secure.intercept = lambda *_: gone.unlink(missing_ok=True)
        monkeypatch.setattr("minerai.engines.indexing._SHARD_DOCUMENTS", 5)
        Graph(store, workers=2, **options | {"index_ca_file": gone}).index()
        assert Graph(store, index_ca_file=ours[0]).status().documents == len(PAPERS)


def test_opensearch_without_the_adapter_is_refused(shared, adapter):
    with pytest.raises(MineraiError, match="does not answer as Elasticsearch"):
        Graph(**shared | {"index": f"http://127.0.0.1:{adapter.upstream}"}).status()


def test_a_task_that_outlived_its_update_does_not_block_the_next(where, raw, tmp_path):
    graph = indexed(store := tmp_path / "store", PAPERS, **(options := where()))
    stale = indexes(raw, options)[0].replace("-concepts-", "-stale-")
    raw.write(stale, {"late": b'{"id": "late", "bucket": 0, "edges": [], "spellings": []}'})
    commit(store, *CHANGES)
    graph.index()
    assert dump(graph) == dump(embedded(store))


def test_an_index_that_its_store_outgrew_gets_more_shards(where, raw, tmp_path, monkeypatch):
    graph = indexed(store := tmp_path / "store", PAPERS, **(options := where()))
    monkeypatch.setattr(address, "_SHARD_DOCUMENTS", len(PAPERS))
    commit(store, *CHANGES)
    graph.index()
    (found,) = raw.call(lambda es: es.indices.get(index=f"{options['index_name']}-edges")).values()
    assert found["settings"]["index"]["number_of_shards"] == "2"
    assert dump(graph) == dump(embedded(store))
