import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = {"src/aqcast": "aqcast", **{name: f"aqcast/{name}" for name in ("expectations", "flows", "sql", "tasks")}}


@pytest.fixture(scope="module")
def unpacked_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    shutil.copytree(
        ROOT,
        folder / "source",
        ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "aqcast-demo"),
    )
    build = "import setuptools.build_meta as backend; backend.build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd=folder / "source", check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def test_the_wheel_holds_every_source_file(unpacked_wheel):
    assert (unpacked_wheel / "aqcast/service/prefect.yaml").read_text() == (ROOT / "prefect.yaml").read_text()
    for folder, package in FOLDERS.items():
        for file in (ROOT / folder).rglob("*"):
            if file.is_file() and "__pycache__" not in file.parts:
                assert (unpacked_wheel / package / file.relative_to(ROOT / folder)).is_file()


def test_the_demo_runs_from_the_wheel_with_no_server_and_no_settings(unpacked_wheel, tmp_path):
    # -S keeps the checkout's editable install out of reach.
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path),
        "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
    }
    environment["PYTHONPATH"] = os.pathsep.join([str(unpacked_wheel), sysconfig.get_path("purelib")])
    command = [sys.executable, "-S", "-m", "aqcast", "demo", "--stations", "2", "--days", "40"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    assert "SIMULATED" in done.stdout
    assert done.stdout.count("simulated-1") >= 8
    assert not (tmp_path / ".prefect").exists()


def test_the_demo_leaves_real_data_alone(aqcast, tmp_path):
    (tmp_path / "real.csv").write_text("station,time,pm25\nA,2021-03-01 00:00,5\n")
    aqcast("ingest", tmp_path / "real.csv", home=tmp_path)
    assert "not simulated" in aqcast("demo", home=tmp_path, fails=True).stderr


def test_telemetry_is_off_in_a_process_that_runs_flows():
    check = """
import aqcast.flows.daily
from prefect.settings import get_current_settings
prefect = get_current_settings()
print(prefect.server.analytics_enabled, prefect.cloud.enable_orchestration_telemetry)
print(prefect.telemetry.enable_resource_metrics)
"""
    environment = {name: os.environ[name] for name in ("PATH", "PREFECT_HOME", "LD_LIBRARY_PATH") if name in os.environ}
    done = subprocess.run([sys.executable, "-c", check], env=environment, capture_output=True, text=True, check=False)
    assert done.stdout.split() == ["False"] * 3, done.stderr
