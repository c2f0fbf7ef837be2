"""A real `dask scheduler` and two `dask worker` processes on loopback, for the benchmark and the tests."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from distributed import Client


@dataclass(frozen=True)
class DaskCluster:
    address: str
    client: Client
    workers: dict[str, subprocess.Popen[bytes]]

    def settings(self) -> str:
        return f'[dask]\nscheduler = "{self.address}"\n'

    def jobs_given(self) -> int:
        return self.client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)

    def kill_a_busy_worker(self, after_jobs: int = 0, seconds: float = 120) -> str:
        """Waits until so many jobs have been given out and a worker is in the middle of a later one. Names it."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            for address, keys in self.client.processing().items():
                if keys and self.jobs_given() > after_jobs:
                    name = self.client.scheduler_info()["workers"][address]["name"]
                    self.workers[name].kill()
                    return name
            time.sleep(0.1)
        raise TimeoutError("no worker was given a job")


@contextmanager
def dask_cluster(folder: Path, workers: int = 2) -> Iterator[DaskCluster]:
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / "scheduler.json"
    with ExitStack() as stack:
        log = stack.enter_context((folder / "dask.log").open("w"))

        def start(*words: str) -> subprocess.Popen[bytes]:
            shared = ["--host", "127.0.0.1", "--scheduler-file", str(file), "--no-dashboard"]
            command = [sys.executable, "-m", "dask", *words, *shared, "--dashboard-address", "127.0.0.1:0"]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stdout=log, stderr=log))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        # Without a nanny, a killed worker stays dead.
        names = [f"worker-{number}" for number in range(workers)]
        processes = {name: start("worker", "--name", name, "--nthreads", "1", "--no-nanny") for name in names}
        client = stack.enter_context(Client(scheduler_file=str(file), set_as_default=False, timeout=120))
        if workers:
            client.wait_for_workers(workers, timeout=120)
        yield DaskCluster(json.loads(file.read_text())["address"], client, processes)
