import pytest

from minerai.errors import MineraiError
from minerai.store import models
from minerai.store.folder import StoreFolder
from minerai.store.models import KeptBundle, chosen_models, folder_name, make_current, read_history, roll_back


@pytest.fixture
def store(tmp_path):
    return StoreFolder.at(tmp_path / "store")


@pytest.fixture
def promote(store, tmp_path):
    def promote(name, **options):
        (files := tmp_path / name).mkdir(exist_ok=True)
        (files / "weights").write_text(name)
        bundle = KeptBundle(id=name, folder=folder_name(files), origin=str(files), scores={})
        make_current(store, files, bundle, **{"replacing": read_history(store).current} | options)

    return promote


def in_use(store):
    files = chosen_models(store, None)
    return files and (files / "weights").read_text()


def test_the_users_choice_comes_first_and_no_store_is_needed(store, promote):
    assert chosen_models(store, None) is None
    assert not store.path.exists()
    promote("a")
    assert (in_use(store), chosen_models(store, "default")) == ("a", "default")


def test_rolling_back_skips_what_was_undone_and_ends_at_the_shipped_bundle(store, promote):
    promote("a")
    promote("b")
    roll_back(store)
    promote("c")
    promote("a")
    for expected in ("c", "a", None):
        roll_back(store)
        assert in_use(store) == expected
    with pytest.raises(MineraiError, match="nothing to roll back"):
        roll_back(store)


def test_a_crash_while_copying_leaves_the_earlier_bundle_current(store, promote, monkeypatch):
    def crash(_, target):
        target.mkdir()
        raise KeyboardInterrupt

    promote("a")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(models, "copy_to", crash)
        promote("b")
    assert in_use(store) == "a"
    promote("b")
    assert in_use(store) == "b"


def test_a_verdict_against_a_bundle_that_was_replaced_meanwhile_is_void(store, promote):
    promote("a")
    with pytest.raises(MineraiError, match="changed meanwhile"):
        promote("b", replacing=None)
    assert in_use(store) == "a"


def test_a_damaged_history_names_the_way_out(store, promote):
    promote("a")
    (store.path / "models" / "history.json").write_text("{")
    with pytest.raises(MineraiError, match=r"history\.json is damaged.*Remove it"):
        chosen_models(store, None)
