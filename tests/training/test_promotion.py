"""The gate and the commands around it. A tiny bundle stands in for the shipped one."""

import json
import shutil

import pytest
from builders import citation, write_xml
from training.tiny import CORPUS, PLACES, make_encoder_and_corpus, recipe, write_corpus
from typer.testing import CliRunner

import minerai
from minerai.cli import app
from minerai.models.bundle import DEFAULT_BUNDLE, Bundle
from minerai.training.corpora import read_corpus
from minerai.training.overlap import SeenSentences, share_of

DEV_SHARE = 0.4
TEXT = "Beta binds sigma in the cells of the liver."


def train(folder, name, extra="", **options):
    path = recipe(folder, extra, dev_share=DEV_SHARE, **options)
    return minerai.train(path, folder, folder / name, store=folder / "store").bundle


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def findings(verdict):
    return {one.task: one.finding for one in verdict.comparisons}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = make_encoder_and_corpus(tmp_path_factory.mktemp("promotion"))
    (folder / "contrary").mkdir()
    write_corpus(folder / "contrary" / "train", PLACES["train"], related="ignores")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("minerai.models.bundle.DEFAULT_BUNDLE", train(folder, "shipped", epochs=8))
        yield folder


@pytest.fixture(scope="module")
def wider(folder):
    """It has a head more."""
    corpus = CORPUS + 'head = "new"\ntags = false'
    return train(folder, "wider", 'start = "current"\nfreeze_encoder = true', epochs=4, corpus=corpus)


@pytest.fixture(scope="module")
def contrary(folder):
    """Its ppi head has learnt the opposite."""
    corpus = CORPUS.replace('["train"]', '["contrary/train"]')
    return train(folder, "opposite", 'start = "default"\nfreeze_encoder = true', epochs=8, corpus=corpus)


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


def test_a_new_head_passes_without_dev_sets_for_what_is_unchanged(folder, wider, store):
    verdict = minerai.promote(wider, folder, store=store)
    assert findings(verdict) == {"entities": "unchanged", "ppi": "unchanged", "new": "new"}
    assert minerai.evaluate("new", folder / "test", store=store).f1 > 90
    assert minerai.promote(wider, folder, store=store).already_current
    assert len(minerai.model_history(store).changes) == 1


def test_a_worse_bundle_fails_with_both_scores_and_changes_nothing(folder, contrary, store):
    path = recipe(folder, dev_share=DEV_SHARE)
    result = command("models", "promote", contrary, "--corpora", folder, "--recipe", path, "--store", store)
    dev = [one for one in read_corpus(folder / "train") if share_of(one) < DEV_SHARE]
    gold = sum("binds" in one.text for one in dev)
    assert result.stdout.splitlines()[-1].split() == ["ppi", str(gold), "100.0", "0.0", "falls"]
    assert result.exit_code == 1
    assert "F1 falls by more than 1 for ppi" in str(result.exception)
    assert not store.exists()
    assert minerai.promote(contrary, folder, recipe=path, margin=100, store=store).passed


def test_a_worse_tagger_fails(folder, store):
    broken = train(folder, "broken", epochs=0.1)
    verdict = minerai.promote(broken, folder, store=store)
    assert (findings(verdict)["entities"], verdict.passed) == ("falls", False)


def test_promotion_reaches_mining_and_rollback_undoes_it(folder, contrary, store, tmp_path):
    def statements():
        return len(minerai.mine(TEXT, store=store).statements), graph.status().statements

    graph = minerai.Graph(store)
    graph.ingest(write_xml(tmp_path / "one.xml", citation(1, "", title=TEXT)))
    assert statements() == (1, 1)
    candidate = shutil.copytree(contrary, tmp_path / "candidate")
    result = command("models", "promote", candidate, "--corpora", folder, "--store", store)
    assert "minerai remine" in result.stderr
    shutil.rmtree(candidate)
    assert statements() == (0, 1)
    assert len(minerai.mine(TEXT, store=store, models="default").statements) == 1
    graph.remine()
    assert statements() == (0, 0)
    assert "the shipped bundle" in command("models", "rollback", "--store", store).stderr
    graph.remine()
    assert statements() == (1, 1)
    current, undone, promoted = command("models", "list", "--store", store).stdout.splitlines()
    assert current == "Current: the shipped bundle"
    assert "rollback" in undone
    assert Bundle.open(contrary).manifest.id in promoted


def test_a_bundle_may_not_lose_a_head_or_the_tagger(folder, wider, store, tmp_path):
    minerai.promote(wider, folder, store=store)
    candidate = shutil.copytree(folder / "shipped", tmp_path / "candidate")
    manifest = json.loads((candidate / "bundle.json").read_text())
    (candidate / "bundle.json").write_text(json.dumps(manifest | {"tagger_trained": False}))
    assert minerai.promote(candidate, folder, store=store).objections == ["it has lost entities, new"]


@pytest.mark.parametrize("who", ["current", "candidate"])
def test_documents_that_either_bundle_saw_are_not_scored(folder, contrary, store, tmp_path, monkeypatch, who):
    bundles = {
        name: shutil.copytree(origin, tmp_path / name)
        for name, origin in (("current", folder / "shipped"), ("candidate", contrary))
    }
    monkeypatch.setattr("minerai.models.bundle.DEFAULT_BUNDLE", bundles["current"])
    (seen := SeenSentences()).add(read_corpus(folder / "train"))
    seen.save(bundles[who])
    verdict = minerai.promote(bundles["candidate"], folder, store=store)
    assert (findings(verdict), verdict.passed) == ({"entities": "unchanged", "ppi": "unscored"}, False)


def test_nothing_to_compare_on_fails_and_test_splits_do_not_count(folder, store, tmp_path):
    candidate = shutil.copytree(folder / "shipped", tmp_path / "candidate")
    (candidate / "MODEL_CARD.md").write_text("Reworded.")
    path = recipe(folder, corpus=CORPUS.replace('["train"]', '["test"]'), dev_share=0.99)
    (objection,) = minerai.promote(candidate, folder, recipe=path, store=store).objections
    assert "no unseen dev documents" in objection


def test_a_recipe_can_start_from_the_current_bundle(folder, wider):
    minerai.promote(wider, folder, store=folder / "store")
    later = train(folder, "later", 'start = "current"\nfreeze_encoder = true', epochs=0.1)
    minerai.rollback(folder / "store")
    assert set(Bundle.open(later).manifest.heads) == {"ppi", "new"}


def test_a_bundle_that_records_no_corpora_needs_a_recipe(folder, store):
    with pytest.raises(minerai.UsageError, match="--recipe"):
        minerai.promote(DEFAULT_BUNDLE, folder, store=store)
