import csv
import json
import os
import subprocess
import sys

import pytest
from builders import DEMO, citation, run, write_xml

from minerai import Graph
from minerai.cli import render


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A working folder whose default store holds the demo."""
    folder = tmp_path_factory.mktemp("home")
    done = run("ingest", "--source", "medline", DEMO, cwd=folder)
    assert (done.returncode, done.stdout) == (0, "")
    return folder


def test_a_query_shows_relations_with_their_sentences_and_pmids(home):
    shown = run("query", "--entity", "Gleevec", "--type", "gene", "--years", "2019", cwd=home).stdout
    assert "Imatinib Mesylate [MESH:D000068877]  inhibits  KIT [HGNC:6342]" in shown
    assert "PMID:999000001 (2019)  Imatinib inhibit" in shown


def test_the_formats_hold_the_same_edges(home):
    lines, table = (run("query", "--format", name, cwd=home).stdout.splitlines() for name in ("jsonl", "csv"))
    edges = [(edge["subject"]["name"], edge["predicate"], edge["support"]) for edge in map(json.loads, lines)]
    assert edges == [(row["subject"], row["predicate"], int(row["support"])) for row in csv.DictReader(table)]
    assert len(edges) > 5


def test_status_counts_what_export_writes(home):
    status = json.loads(run("status", "--json", cwd=home).stdout)
    assert (status["documents"], status["rejected"]) == (6, 0)
    for what in ("documents", "mentions", "statements", "edges"):
        assert (
            len(run("export", "--what", what, "--format", "jsonl", cwd=home).stdout.splitlines())
            == status[what]
        )


def test_no_match_is_no_error(home):
    done = run("query", "--entity", "imatnib", cwd=home)
    assert (done.returncode, done.stdout) == (0, "")
    assert "Did you mean: imatinib" in done.stderr.replace("Imatinib", "imatinib")


def test_input_set_aside_gives_status_3_and_is_listed(tmp_path):
    write_xml(tmp_path / "good.xml", citation(1, "Aspirin."))
    (tmp_path / "page.xml").write_text("<!DOCTYPE html><html><body>Too many requests</body></html>")
    assert run("ingest", "--source", "medline", "*.xml", cwd=tmp_path).returncode == 3
    assert "page.xml" in run("status", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["ingest", "missing.xml"], 2, "no such file"),
        (["ingest", "--source", "tweets", DEMO], 2, "medline"),
        (["ingest", DEMO, "--lexicon", DEMO], 1, "lexicon"),
        (["query", "--years", "last week"], 2, "2015-2020"),
        (["query", "--predicate", "eats"], 2, "inhibits"),
        (["query", "--store", "elsewhere"], 1, "No store at"),
        (["status", "--store", "nosuch://bucket/store"], 2, "s3://bucket/folder"),
        (["evaluate", "--task", "ppi", "nowhere"], 2, "no such corpus"),
        (["train", DEMO, "--corpora", ".", "--out", "bundle"], 2, "TOML"),
    ],
)
def test_a_failure_is_a_message_and_a_status(home, arguments, status, message):
    done = run(*arguments, cwd=home)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_an_option_beats_the_environment_which_beats_the_file(tmp_path):
    (tmp_path / "minerai.toml").write_text('store = "filed"')
    environment = os.environ | {"MINERAI_STORE": "exported"}
    assert "filed" in run("status", cwd=tmp_path).stderr
    assert "exported" in run("status", cwd=tmp_path, env=environment).stderr
    assert "given" in run("status", "--store", "given", cwd=tmp_path, env=environment).stderr


def test_any_option_can_stand_in_the_environment_or_the_file(home, tmp_path):
    (tmp_path / "minerai.toml").write_text(
        f"store = '{home / 'minerai-store'}'\nsource = 'medline'\nlimit = 2"
    )
    environment = os.environ | {"MINERAI_FORMAT": "jsonl", "MINERAI_PREDICATE": "inhibits"}
    lines = run("query", cwd=tmp_path, env=environment).stdout.splitlines()
    assert [json.loads(line)["predicate"] for line in lines] == ["inhibits"] * 2
    (tmp_path / "minerai.toml").write_text("stor = 'x'")
    assert "no command has an option 'stor'" in run("status", cwd=tmp_path).stderr


@pytest.mark.parametrize("arguments", [["--help"], ["query", "--entity", "imatinib"]])
def test_quick_commands_import_nothing_heavy(home, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "minerai", *arguments]
    log = subprocess.run(command, cwd=home, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "onnxruntime", "pyarrow", "numpy", "deltalake", "lxml"}


def test_a_sentence_is_neither_a_formula_nor_a_terminal_command(home, capsys):
    edge = Graph(home / "minerai-store").query().edges[0]
    edge = edge.model_copy(
        update={"evidence": [edge.evidence[0].model_copy(update={"sentence": "=1+1\x1b[2J"})]}
    )
    render.edge_csv([edge])
    assert next(csv.DictReader(capsys.readouterr().out.splitlines()))["sentence"].startswith("'=1+1")
    render.edge_table([edge])
    assert "\x1b" not in capsys.readouterr().out


def test_text_is_mined_from_standard_input():
    found = json.loads(run("mine", "-", input="Imatinib inhibits KIT.").stdout)
    assert [statement["predicate"] for statement in found["statements"]] == ["inhibits"]


def test_a_search_shows_the_same_statements_in_each_format(home):
    table, lines, rows = (
        run("search", "IMATINIB", "kit", "--format", name, cwd=home).stdout
        for name in ("table", "jsonl", "csv")
    )
    sentences = [json.loads(line)["sentence"] for line in lines.splitlines()]
    assert sentences == [row["sentence"] for row in csv.DictReader(rows.splitlines())]
    assert all("KIT" in sentence for sentence in sentences)
    assert table.count("PMID:") == len(sentences) > 0


def test_a_path_shows_each_hop_with_its_evidence(home):
    table, rows = (
        run("paths", "KIT", "ABL1", "--format", name, cwd=home).stdout for name in ("table", "csv")
    )
    assert "Through Imatinib Mesylate [MESH:D000068877]" in table
    hops = [(row["via"], row["object"], row["document_ids"][:5]) for row in csv.DictReader(rows.splitlines())]
    assert hops[:2] == [("Imatinib Mesylate", "KIT", "PMID:"), ("Imatinib Mesylate", "ABL1", "PMID:")]


def test_the_help_shows_no_password():
    done = run("ingest", "--help", env=os.environ | {"MINERAI_INDEX": "https://me:hunter2@127.0.0.1:9200"})
    assert "--index" in done.stdout
    assert "hunter2" not in done.stdout
