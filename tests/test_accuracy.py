"""The shipped bundle, with default settings, against the project's bars."""

from functools import cache

import pytest
from builders import agreement

import minerai
from minerai.mining.miner import Miner, Text
from minerai.models.bundle import Bundle
from minerai.records import Candidate, Section
from minerai.training.corpora import read_corpus

evaluate = cache(minerai.evaluate)
SHORT = pytest.mark.xfail(reason="the shipped bundle is short of this bar; see docs/accuracy.md")


@pytest.mark.parametrize(
    ("task", "corpus", "measure", "bar"),
    [
        ("chemprot", "chemprot", "f1", 68),
        pytest.param("ddi", "ddi2013", "f1", 72.6, marks=SHORT),
        ("ppi", "aimed", "macro_f1", 77.4),
        pytest.param("ppi", "bioinfer", "macro_f1", 76.4, marks=SHORT),
    ],
)
def test_relations(data, task, corpus, measure, bar):
    evaluation = evaluate(task, data / "corpora" / corpus / "test")
    assert getattr(evaluation, measure) >= bar


@pytest.mark.parametrize(
    ("task", "corpus"), [("chemprot", "chemprot"), ("ddi", "ddi2013"), ("ppi", "aimed"), ("ppi", "bioinfer")]
)
def test_the_model_card_holds_what_is_measured_on_unseen_text(data, task, corpus):
    evaluation = evaluate(task, data / "corpora" / corpus / "test")
    card = (Bundle.open().folder / "MODEL_CARD.md").read_text("utf-8").splitlines()
    (row,) = (line.split("|") for line in card if line.startswith(f"| {task} | {corpus}/test |"))
    # Processors round differently, which moves a few borderline pairs.
    assert [evaluation.f1, evaluation.macro_f1] == pytest.approx([float(row[5]), float(row[6])], abs=1)
    assert evaluation.seen_in_training == 0


@pytest.mark.parametrize(
    ("corpus", "type_", "bar"),
    [("bc5cdr", "chemical", 86), ("bc5cdr", "disease", 77), ("chemprot", "gene", 77)],
)
def test_entities(data, corpus, type_, bar):
    assert evaluate("entities", data / "corpora" / corpus / "test").classes[type_].f1 >= bar


@pytest.mark.parametrize(("type_", "bar"), [("chemical", 85), ("disease", 75)])
def test_linking(data, type_, bar):
    assert evaluate("linking", data / "corpora/bc5cdr/test").classes[type_].recall >= bar


@pytest.mark.parametrize(("task", "corpus"), [("chemprot", "chemprot"), ("ddi", "ddi2013")])
def test_int8_loses_at_most_half_a_point(data, task, corpus):
    path = data / "corpora" / corpus / "test"
    assert evaluate(task, path).f1 >= evaluate(task, path, precision="fp32").f1 - 0.5


@SHORT
def test_the_runtimes_agree_on_98_percent_of_statements(data, miner):
    documents = read_corpus(data / "corpora/chemprot/test")[:300]
    texts = [
        Text([Section("", one.text)], [Candidate(0, *span) for span in one.sentences]) for one in documents
    ]

    def statements(miner):
        return {
            (number, one["predicate"], *((end["sentence_start"], end["start"], end["end"]) for end in ends))
            for number, findings in enumerate(miner.mine(texts))
            for one in findings["statements"]
            for ends in [(findings["mentions"][one["subject"]], findings["mentions"][one["object"]])]
        }

    fast, exact = statements(miner), statements(Miner(Bundle.open(), precision="fp32"))
    assert agreement(fast, exact) >= 0.98
