"""Choosing an index, and what needs no search server to go wrong."""

import socket
import sqlite3
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from builders import dump, run
from graph.written import indexed, paper, said

from minerai import Graph, MineraiError, UsageError
from minerai.graph.address import Choice
from minerai.places import to_place
from minerai.settings import Settings


@pytest.fixture
def graph(tmp_path):
    return indexed(tmp_path, [paper(1, said("aspirin", "treats", "pain"))])


@pytest.fixture
def deaf_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield unused.getsockname()[1]


def test_a_server_that_is_down_is_one_line_without_the_password_and_is_not_adopted(
    graph, tmp_path, deaf_port
):
    done = run("index", "--store", tmp_path, "--index", f"http://me:hunter2@127.0.0.1:{deaf_port}")
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert f"No answer from Elasticsearch at http://127.0.0.1:{deaf_port}" in line
    assert "hunter2" not in line
    assert graph.status().edges == 1


def test_a_server_that_never_answers_is_given_up(graph, tmp_path, monkeypatch):
    monkeypatch.setattr("minerai.graph.elastic.client.GREETING_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(MineraiError, match="No answer"):
        Graph(tmp_path, index=f"http://127.0.0.1:{silent.getsockname()[1]}").status()


@pytest.mark.parametrize(
    ("status", "kind", "body"),
    [
        (200, "text/html", b"<p>Hi</p>"),
        (200, "application/json", b"{}"),
        (404, "text/html", b"<p>\nGone</p>"),
    ],
)
def test_another_kind_of_server_is_named_as_such(graph, tmp_path, status, kind, body):
    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Page) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with pytest.raises(MineraiError, match=r"^\S+ does not answer as Elasticsearch.*Check --index.$"):
            Graph(tmp_path, index=f"http://127.0.0.1:{server.server_port}").index()
        server.shutdown()


@pytest.mark.parametrize(
    "given",
    [
        {"index": "me:hunter2@127.0.0.1:1"},
        {"index": "http://me:hunter2/x@127.0.0.1:1"},
        {"index": "http://127.0.0.1:1/hunter2@127.0.0.1"},
        {"index": "ftp://me:hunter2@127.0.0.1:1"},
        {"index_password": "hunter2"},
        {"index_api_key": "hunter2\nmore"},
        {"index_name": "My Graph*"},
        {"index": "https://127.0.0.1:1", "index_ca_file": __file__},
    ],
)
def test_senseless_settings_are_refused_without_showing_a_secret(graph, tmp_path, deaf_port, given):
    with pytest.raises(UsageError) as refusal:
        Graph(tmp_path, **{"index": f"http://127.0.0.1:{deaf_port}"} | given).status()
    assert "hunter2" not in str(refusal.value)


def test_a_missing_client_names_its_extra(graph, tmp_path, monkeypatch, deaf_port):
    monkeypatch.setitem(sys.modules, "elasticsearch", None)
    for module in ("address", "client"):
        monkeypatch.delitem(sys.modules, f"minerai.graph.elastic.{module}", raising=False)
    with pytest.raises(MineraiError, match=r"pip install '.\[elasticsearch\]'"):
        Graph(tmp_path, index=f"http://127.0.0.1:{deaf_port}").query()


def test_a_store_on_s3_has_no_embedded_index():
    choice = Choice.of(to_place("s3://bucket/store"), Settings(index="embedded", index_name="any"))
    with pytest.raises(UsageError, match="--index"):
        choice.address("id")


def test_a_writer_rebuilds_an_embedded_index_of_an_older_layout(graph, tmp_path):
    before = dump(graph)
    with closing(sqlite3.connect(tmp_path / "index.sqlite")) as connection:
        connection.executescript("DROP TABLE concepts; PRAGMA user_version = 1")
    with pytest.raises(MineraiError, match="minerai index"):
        graph.query()
    assert (graph.index(), dump(graph)) == (1, before)
