"""Runs the server and the worker until told to stop, or until one of them dies."""

import os
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryFile

import httpx

from aqcast import telemetry
from aqcast.errors import ServiceError
from aqcast.home import Home
from aqcast.service import address, processes
from aqcast.store.locking import turn

POOL = "aqcast"
DEPLOYMENTS = Path(__file__).with_name("prefect.yaml")  # a link to the one at the top of the checkout
_START_SECONDS = 300
_POLL_SECONDS = 0.25
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def serve(home: Home, host: str, port: int, ready: Callable[[str], None]) -> None:
    """Returns after SIGINT or SIGTERM. `ready` gets the UI's address once the schedules are registered."""
    password = os.environ.get(address.PASSWORD)
    ip = address.permitted_ip(host, password)
    client = address.client_settings(ip, port, password)
    home.prefect.mkdir(parents=True, exist_ok=True)
    home.prefect.chmod(0o700)
    home.inbox.mkdir(exist_ok=True)
    _configure(home, client)
    for number in _STOP_SIGNALS:
        signal.signal(number, _interrupt)
    try:
        with ExitStack() as running:
            with turn(home.locks, "server-start"):
                running.enter_context(address.announced(home, client))
                running.callback(_shut_down, home)
                processes.stop_all(home)
                address.require_free(ip, port)
                server = processes.start(
                    home, "server", "server", "start", "--host", ip, "--port", str(port), output=subprocess.DEVNULL
                )
                _await_answer(server, client["PREFECT_API_URL"])
            _deploy(home)
            worker = processes.start(
                home, "worker", "worker", "start", "--pool", POOL, "--name", "aqcast", "--install-policy", "never"
            )
            ready(client["PREFECT_UI_URL"])
            while True:
                _require_alive("server", server)
                _require_alive("worker", worker)
                time.sleep(_POLL_SECONDS)
    except KeyboardInterrupt:
        return


def _configure(home: Home, client: dict[str, str]) -> None:
    """Set the environment that this process and its children share."""
    telemetry.opt_out()
    os.environ.pop("PREFECT_API_KEY", None)
    os.environ.pop("PREFECT_API_AUTH_STRING", None)
    os.environ.update(
        client,
        AQCAST_HOME=str(home.path),
        PREFECT_HOME=str(home.prefect),
        PREFECT_SERVER_UI_API_URL="/api",
        # By default Prefect lets any site that the operator's browser visits call the API, and so run code.
        PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS=client["PREFECT_UI_URL"],
    )
    # By default Prefect unpacks the UI inside its own package, which a service's user may not write to.
    os.environ.setdefault("PREFECT_SERVER_UI_STATIC_DIRECTORY", str(home.prefect / "ui"))


def _interrupt(*_: object) -> None:
    raise KeyboardInterrupt


def _shut_down(home: Home) -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    processes.stop_all(home)


def _require_alive(role: str, process: subprocess.Popen[bytes]) -> None:
    if (code := process.poll()) is not None:
        raise ServiceError(f"the Prefect {role} ended unexpectedly, with code {code}")


def _await_answer(server: subprocess.Popen[bytes], url: str) -> None:
    deadline = time.monotonic() + _START_SECONDS
    with httpx.Client(trust_env=False) as http:
        while time.monotonic() < deadline:
            _require_alive("server", server)
            try:
                http.get(f"{url}/health").raise_for_status()
                return
            except httpx.HTTPError:
                time.sleep(_POLL_SECONDS)
    raise ServiceError(f"the Prefect server did not answer within {_START_SECONDS} s")


def _deploy(home: Home) -> None:
    # Prefect reads the environment on import.
    from aqcast.service.catch_up import catch_up_morning
    from aqcast.service.pool import prepare_pool

    prepare_pool(POOL)
    with TemporaryFile() as output:
        words = ("deploy", "--all", "--prefect-file", str(DEPLOYMENTS))
        if processes.start(home, "deploy", *words, output=output.fileno(), errors=subprocess.STDOUT).wait():
            output.seek(0)
            raise ServiceError(f"the deployments were not registered:\n{output.read().decode(errors='replace')}")
    catch_up_morning(datetime.now(UTC))
