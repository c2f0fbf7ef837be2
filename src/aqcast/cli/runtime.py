"""Prepares this process to run a flow: where Prefect keeps its state, and what reaches the terminal."""

import logging
import os
import shutil
import sys
from pathlib import Path

from aqcast import telemetry
from aqcast.errors import DiskFullError, SettingsError
from aqcast.home import Home
from aqcast.service.address import running_server
from aqcast.store.locking import turn

_LEAST_FREE_BYTES = 8 * 2**20


def connect(folder: Path | None) -> str:
    """Use the server at PREFECT_API_URL, else that of `aqcast serve`, else a temporary one. Returns the home's path."""
    home = Home.at(folder)
    telemetry.opt_out()
    defaults = {
        "PREFECT_HOME": str(home.prefect),
        "PREFECT_SERVER_EPHEMERAL_ENABLED": "true",
        "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "180",
        "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    }
    for name, value in defaults.items():
        os.environ.setdefault(name, value)
    home.prefect.mkdir(parents=True, exist_ok=True)
    # A temporary server that cannot write its database would only time out.
    if shutil.disk_usage(home.prefect).free < _LEAST_FREE_BYTES:
        raise DiskFullError(f"the disk that holds {home.path} is full. Nothing is lost: free some space and run again.")
    if not os.environ.get("PREFECT_API_URL"):
        with turn(home.locks, "server-start"):
            os.environ.update(running_server(home))

    from prefect import get_client

    from aqcast.tasks.steps import FOR_PEOPLE

    # Two temporary servers must not create their shared database at the same moment.
    with turn(home.locks, "server-start"), get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise SettingsError(f"the Prefect server at {client.api_url} does not answer ({error})")
    progress = logging.StreamHandler(sys.stderr)
    progress.addFilter(lambda record: hasattr(record, FOR_PEOPLE))
    for name in ("prefect.flow_runs", "prefect.task_runs"):
        logging.getLogger(name).addHandler(progress)
    return str(home.path)
