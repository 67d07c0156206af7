"""Whole runs, on a tiny encoder."""

import gzip
import json
import sys
from pathlib import Path

import pytest
import torch
from builders import ROOT
from training.tiny import CORPUS, NAMES, PAIRED, PLACES, make_encoder_and_corpus, recipe
from transformers import AutoModel, AutoTokenizer
from typer.testing import CliRunner

import minerai
from minerai.cli import app
from minerai.models.bundle import Bundle
from minerai.training.recipe import load_recipe
from minerai.training.trainer import Trainer
from minerai.training.vocabulary import adapt_vocabulary


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return make_encoder_and_corpus(tmp_path_factory.mktemp("training"))


@pytest.fixture(scope="module")
def trained(folder):
    return minerai.train(recipe(folder, 'tests = [{task = "ppi", path = "test"}]'), folder, folder / "bundle")


def test_a_trained_bundle_has_learnt_and_can_mine(trained):
    ((_, scored),) = trained.scores
    assert scored.f1 == 100
    assert "| ppi | test | 100.0" in (trained.bundle / "MODEL_CARD.md").read_text()
    for precision in ("int8", "fp32"):
        text = "Beta binds sigma in the cells of the liver. Beta ignores kappa in the cells of the liver."
        (statement,) = minerai.mine(text, models=trained.bundle, precision=precision).statements
        assert (statement.subject.text, statement.object.text) == ("Beta", "sigma")


def test_a_stopped_run_resumes_to_the_same_weights(folder, trained, tmp_path, monkeypatch):
    path, update, steps = recipe(folder), Trainer._update, []

    def stopping(self, batch):
        steps.append(self.done)
        if len(steps) == 17:
            raise KeyboardInterrupt
        return update(self, batch)

    monkeypatch.setattr(Trainer, "_update", stopping)
    with pytest.raises(KeyboardInterrupt):
        minerai.train(path, folder, tmp_path / "bundle")
    minerai.train(path, folder, tmp_path / "bundle")
    assert steps[17] == 14
    assert Bundle.open(tmp_path / "bundle").manifest.id == Bundle.open(trained.bundle).manifest.id


@pytest.mark.parametrize(
    ("variant", "parts"),
    [
        ("ad-mtl", {"shared", "private", "discriminator", "pool"}),
        ("baseline-1", {"private"}),
        ("baseline-2", {"private", "pool"}),
        ("baseline-3", {"shared", "pool"}),
        ("no-attention", {"shared", "private", "discriminator"}),
        ("no-adversary", {"shared", "private", "pool"}),
    ],
)
def test_each_variant_of_the_paper_trains_with_its_own_parts(folder, tmp_path, variant, parts):
    path = recipe(folder, f'variant = "{variant}"\ntasks = ["one", "two"]', epochs=3, corpus=PAIRED)
    bundle = Bundle.open(minerai.train(path, folder, tmp_path / "bundle").bundle)
    present = {part for name in bundle.weights() if name.startswith("admtl") for part in name.split(".")}
    assert present & {"shared", "private", "discriminator", "pool"} == parts
    assert minerai.evaluate("two", folder / "test", models=bundle.folder).f1 > 90
    with pytest.raises(minerai.UsageError, match="never trained"):
        minerai.mine("Alpha binds beta.", models=bundle.folder)


def test_a_head_on_a_frozen_encoder_changes_nothing_else(folder, trained, tmp_path):
    extra = f'start = "{trained.bundle}"\nfreeze_encoder = true'
    path = recipe(folder, extra, epochs=2, corpus=CORPUS + 'head = "new"')
    before = Bundle.open(trained.bundle).weights()
    after = Bundle.open(minerai.train(path, folder, tmp_path / "bundle").bundle).weights()
    assert all((before[name] == after[name]).all() for name in before if "discriminator" not in name)
    assert minerai.evaluate("new", folder / "test", models=tmp_path / "bundle").f1 > 90


def test_an_encoder_may_not_change_under_heads_that_are_not_trained(folder, trained, tmp_path):
    path = recipe(folder, f'start = "{trained.bundle}"\ntasks = ["ppi"]')
    with pytest.raises(minerai.UsageError, match="would change under entities"):
        minerai.train(path, folder, tmp_path / "bundle")


def test_only_workers_on_the_command_line_make_a_ray_job(folder, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.setenv("MINERAI_WORKERS", "4")
    path = recipe(folder, epochs=0.1)
    command = ["train", str(path), "--corpora", str(folder), "--out", str(tmp_path / "bundle")]
    assert "pip install '.[ray]'" in str(CliRunner().invoke(app, [*command, "--workers", "4"]).exception)
    assert "only with --workers" in str(
        CliRunner().invoke(app, [*command, "--ray-address", "auto"]).exception
    )
    monkeypatch.setenv("MINERAI_RAY_ADDRESS", "auto")
    assert CliRunner().invoke(app, [*command, "--checkpoints", str(tmp_path / "kept")]).exit_code == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bundle", "kept"]


def test_a_damaged_checkpoint_is_named(folder, tmp_path):
    path = recipe(folder, epochs=0.1)
    Path(minerai.train(path, folder, tmp_path / "bundle").checkpoints, "checkpoint.pt").write_text("")
    with pytest.raises(minerai.MineraiError, match=r"checkpoint\.pt is not a readable"):
        minerai.train(path, folder, tmp_path / "bundle")


def test_scoring_on_training_data_says_so(folder, trained):
    assert minerai.evaluate("ppi", folder / "train", models=trained.bundle).seen_in_training > 150


def test_cross_validation_scores_each_document_once(folder):
    scored = minerai.cross_validate("ppi", folder / "train", folds=2, recipe=recipe(folder, corpus=""))
    assert (scored.documents, scored.classes["PPI"].gold) == (216, 108)
    assert scored.f1 > 90


def test_cross_validation_refuses_an_encoder_that_has_seen_the_folds(folder, trained):
    path = recipe(folder, f'start = "{trained.bundle}"', corpus="")
    with pytest.raises(minerai.UsageError, match="was trained on"):
        minerai.cross_validate("ppi", folder / "train", folds=2, recipe=path)


def test_training_never_overwrites_a_folder_of_other_files(folder):
    with pytest.raises(minerai.UsageError, match="not a bundle"):
        minerai.train(recipe(folder), folder, folder / "test")


def test_a_new_piece_starts_near_the_old_ones_used_like_it(folder, tmp_path):
    texts = [
        f"{name} binds the cells of the {place} ." for name in [*NAMES, "omega"] for place in PLACES["train"]
    ] * 20
    adapt_vocabulary(str(folder / "encoder"), texts, 200, tmp_path)
    old, new = (
        {
            piece: AutoModel.from_pretrained(path)
            .get_input_embeddings()
            .weight[AutoTokenizer.from_pretrained(path).vocab[piece]]
            for piece in pieces
        }
        for path, pieces in ((folder / "encoder", [*NAMES, *PLACES["train"]]), (tmp_path, ["alpha", "omega"]))
    )
    names, places = (
        torch.stack([old[word] for word in words]).mean(dim=0) for words in (NAMES, PLACES["train"])
    )
    assert torch.equal(new["alpha"], old["alpha"])
    assert torch.cosine_similarity(new["omega"], names, dim=0) > torch.cosine_similarity(
        new["omega"], places, dim=0
    )


def test_a_recipe_can_learn_a_vocabulary_but_not_from_held_out_text(folder, tmp_path):
    records = [{"pmid": None, "title": "Omega binds alpha in the liver.", "abstract": ""}] * 50
    records += [{"pmid": None, "title": "alpha binds beta in the cells of the kidney .", "abstract": ""}] * 50
    (tmp_path / "text.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))
    path = recipe(folder, f'vocabulary = {{text = "{tmp_path}", size = 300}}', epochs=1)
    pieces = (
        Bundle.open(minerai.train(path, folder, tmp_path / "bundle").bundle)
        .piece_maker()
        .tokenizer.get_vocab()
    )
    assert "omega" in pieces
    assert "kidney" not in pieces


def test_a_misspelt_key_is_named(folder):
    with pytest.raises(minerai.UsageError, match="epocs"):
        load_recipe(recipe(folder, "epocs = 3"))


@pytest.mark.parametrize("path", sorted(ROOT.glob("jobs/*.toml")), ids=lambda path: path.name)
def test_the_shipped_recipes_name_corpora_that_exist(data, path):
    loaded = load_recipe(path)
    named = [split for corpus in loaded.corpora.values() for split in corpus.train] + [
        one.path for one in loaded.tests
    ]
    assert [split for split in named if not (data / "corpora" / split).exists()] == []
