import os

from builders import run
from services.clusters import attempts_to_leave_the_machine


def test_mining_sends_no_telemetry_and_keeps_none_for_later(offline, tmp_path):
    attempts = attempts_to_leave_the_machine()
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    assert run("mine", "Imatinib inhibits KIT.", env=kept | {"HOME": str(tmp_path)}).returncode == 0
    assert (list(tmp_path.iterdir()), attempts_to_leave_the_machine()) == ([], attempts)
