import os
import subprocess
import sys

import pytest
from builders import DEMO
from services.servers import free_port


@pytest.mark.parametrize(
    ("absent", "environment", "way_out"),
    [
        ("pyspark", {}, "pip install '.[spark]'"),
        ("ray", {}, "pip install '.[ray]'"),
        ("elasticsearch", {"MINERAI_INDEX": "http://127.0.0.1:{port}"}, "pip install '.[elasticsearch]'"),
        ("", {"MINERAI_INDEX": "http://127.0.0.1:{port}"}, "Start it"),
        ("s3fs", {"MINERAI_STORE": "s3://tests/store"}, "pip install '.[s3]'"),
        ("", {"PATH": "", "JAVA_HOME": ""}, "Install Java 17"),
        ("", {"JAVA_HOME": "nowhere"}, "JAVA_HOME has none"),
        ("", {"MINERAI_SPARK_MASTER": "spark://127.0.0.1:{port}"}, "leave out --spark-master"),
        ("", {"MINERAI_SPARK_MASTER": "localhost:{port}"}, "spark://HOST:7077"),
        ("", {"MINERAI_RAY_ADDRESS": "127.0.0.1:{port}"}, "leave out --ray-address"),
        ("", {"RAY_ADDRESS": "ray://127.0.0.1:{port}"}, "ray job submit"),
    ],
)
def test_what_is_missing_is_named_in_one_line_before_any_work(tmp_path, absent, environment, way_out):
    # A `java` that is found and never run, so that this needs none.
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "java").touch(0o755)
    settings = {name: value.format(port=free_port()) for name, value in environment.items()}
    program = f"import sys; sys.modules[{absent!r}] = None; from minerai.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", program, "ingest", "--source", "medline", DEMO, "--engine", "cluster"],
        env=os.environ | {"JAVA_HOME": str(tmp_path)} | settings,
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    (line,) = done.stderr.splitlines()
    assert way_out in line
    assert done.returncode in (1, 2)
    assert not (tmp_path / "minerai-store" / "documents").exists()
