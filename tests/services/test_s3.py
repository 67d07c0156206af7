import gzip
import os
import threading
import time

import pytest
from builders import DEMO, citation, run, write_xml

from minerai import Graph, MineraiError, UsageError
from minerai.places import copy_to, local_copy
from minerai.sources.files import find_files
from minerai.store import locks
from minerai.store.folder import StoreFolder
from minerai.store.parts import write_part
from minerai.store.tables import Tables


@pytest.fixture
def short_leases(monkeypatch):
    monkeypatch.setattr(locks, "LEASE_SECONDS", 2)
    monkeypatch.setattr(locks, "RENEWAL_SECONDS", 0.2)


def test_files_folders_and_globs_are_found_as_on_a_disk(bucket, tmp_path):
    for name in (
        "a.xml",
        "b é.XML",
        "c/export",
        "c/.hidden.xml",
        "a.xml.md5",
        "store/x.xml",
        "../files2/a.xml",
    ):
        (path := tmp_path / "files" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(DEMO.read_bytes())
    (tmp_path / "files/store/minerai-store.json").write_text("{}")
    (tmp_path / "files/c/notes.txt").write_text("Not MEDLINE.")
    bucket.fs.put(f"{tmp_path}/", bucket.path, recursive=True)

    def found(root, pattern):
        return [str(path).removeprefix(str(root)) for path in find_files([f"{root}/{pattern}"])]

    assert found(bucket, "files") == ["/files/a.xml", "/files/b é.XML", "/files/c/export"]
    for pattern in ("files/", "files/c/export", "*/a.xml", "files/c*"):
        assert found(bucket, pattern) == found(tmp_path, pattern)
    with pytest.raises(UsageError, match="no MEDLINE files"):
        found(bucket, "nowhere")


def test_a_file_on_s3_is_the_same_file_as_on_a_disk(bucket, tmp_path):
    (local := tmp_path / "a.xml.gz").write_bytes(gzip.compress(DEMO.read_bytes()))
    copy_to(local, bucket / local.name)
    graph = Graph(tmp_path / "store")
    assert graph.ingest(str(bucket)).mined == 6
    assert graph.ingest(local).files_read == 0


def test_a_local_copy_follows_its_original(bucket, tmp_path):
    for text in ("old", "new"):
        (tmp_path / "inner").mkdir(exist_ok=True)
        (tmp_path / "inner/file").write_text(text)
        copy_to(tmp_path, bucket / "folder")
        assert (local_copy(bucket / "folder") / "inner/file").read_text() == text
        assert local_copy(bucket / "folder/inner/file").read_text() == text


def test_a_store_admits_one_writer_for_longer_than_a_lease(bucket, short_leases):
    folder = StoreFolder(bucket)
    with folder.writing() as lock:
        time.sleep(3)
        with pytest.raises(MineraiError, match="Another process"), folder.writing():
            pass
        lock.check()
    assert not folder.is_wanted()


def test_one_of_many_writers_takes_over_from_a_dead_one(bucket, short_leases):
    (bucket / "lock").write_text("left by a writer that died")
    outcomes, tried = [], threading.Barrier(4)

    def write():
        try:
            with locks.lock_at(bucket / "lock").held("refused"):
                outcomes.append("held")
                tried.wait(30)
        except MineraiError as error:
            outcomes.append(str(error))
            tried.wait(30)

    threads = [threading.Thread(target=write) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(outcomes) == ["held", "refused", "refused", "refused"]


def test_a_writer_that_lost_its_lease_stops_and_leaves_the_new_one_alone(bucket, short_leases):
    with locks.lock_at(bucket / "lock").held() as lock:
        (bucket / "lock").write_text("another's")
        time.sleep(2.1)
        with pytest.raises(MineraiError, match="could not be renewed"):
            lock.check()
    assert (bucket / "lock").read_text() == "another's"


def test_a_lease_outlasts_a_lost_reply(bucket, short_leases, monkeypatch):
    write, replies = locks._Lease._write, iter([True, False])

    def losing_one_reply(lease, **condition):
        renewed = lease._renewed
        write(lease, **condition)
        if not next(replies, True):
            lease._renewed = renewed
            raise TimeoutError

    monkeypatch.setattr(locks._Lease, "_write", losing_one_reply)
    with locks.lock_at(bucket / "lock").held() as lock:
        time.sleep(2.5)
        lock.check()
    assert not (bucket / "lock").exists()


def test_the_second_of_two_commits_of_the_same_work_fails(bucket):
    def commit(table):
        table.commit(write_part(bucket / "staging", table.schema, [{"run": table.next_run}]))

    commit(Tables(StoreFolder(bucket)).files)
    first, second = (Tables(StoreFolder(bucket)).files for _ in range(2))
    commit(first)
    with pytest.raises(MineraiError, match="another writer"):
        commit(second)


def test_other_objects_are_left_alone(bucket, tmp_path):
    (bucket / "thesis.docx").write_text("mine")
    with pytest.raises(UsageError, match="not a store"):
        Graph(str(bucket)).ingest(write_xml(tmp_path / "a.xml", citation(1, "Text.")), stages="read")


@pytest.mark.parametrize(
    ("store", "environment", "message"),
    [
        (
            "s3://tests/a",
            {"AWS_ENDPOINT_URL": "http://127.0.0.1:0", "AWS_MAX_ATTEMPTS": "1"},
            "AWS_ENDPOINT_URL",
        ),
        ("s3://tests/a", {"AWS_SECRET_ACCESS_KEY": "wrong"}, "credentials"),
        ("s3://tests/a", {}, "--index"),
    ],
)
def test_a_failure_is_one_line_with_the_way_out(s3_server, store, environment, message):
    done = run("ingest", DEMO, "--store", store, env=os.environ | environment)
    assert done.returncode in (1, 2)
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1
