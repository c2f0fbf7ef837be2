import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from aqcast import telemetry

telemetry.opt_out()
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


def pytest_configure(config):
    for name in ("AQCAST_HOME", "PREFECT_API_URL"):
        os.environ.pop(name, None)
    os.environ["PREFECT_HOME"] = str(config.cache.mkdir("prefect"))


@pytest.fixture(scope="session")
def shared():
    """Real data that is not ours to distribute. Only CI insists on it."""
    if not (SHARED / "data").is_dir():
        if os.environ.get("CI"):
            pytest.fail(f"CI needs the real data in {SHARED}")
        pytest.skip("needs the real data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def server():
    """The address of a real Prefect server, which flows in this process use too."""
    from prefect.settings import get_current_settings
    from prefect.testing.utilities import prefect_test_harness

    with prefect_test_harness(server_startup_timeout=180):
        yield get_current_settings().api.url


@pytest.fixture(scope="session")
def aqcast(server):
    """Runs the real command in its own process."""

    def run(*words, home=None, fails=False):
        environment = os.environ | {"PREFECT_API_URL": server} | ({"AQCAST_HOME": str(home)} if home else {})
        command = [sys.executable, "-m", "aqcast", *map(str, words)]
        done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=False)
        assert (done.returncode != 0) == fails, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def trained_home(server, tmp_path_factory):
    from aqcast.flows.retrain import retrain
    from builders import TODAY, load, network

    folder = tmp_path_factory.mktemp("trained")
    load(folder, **network())
    retrain(TODAY, str(folder))
    return folder


@pytest.fixture
def home(trained_home, tmp_path):
    """A copy of a home with a small simulated network and a model for TODAY."""
    return shutil.copytree(trained_home, tmp_path / "home")
