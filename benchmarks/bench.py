"""What the benchmarks share: a server, simulated homes, the stopwatch and a row of the table."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple, TypeVar

from benchmarks.networks import TODAY, Size, write_network

CITY, PROVINCE, NATION = Size(6, 730, 365), Size(200, 730, 365), Size(2000, 730, 365)
STUDIES = ("weather", "drivers", "bayes")

_Result = TypeVar("_Result")
# A child starts with its parent's peak memory, so a small process stands between them and reports.
_MEASURED = """
import resource, subprocess, sys, time
started = time.perf_counter()
code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - started, used.ru_maxrss, used.ru_utime + used.ru_stime)
sys.exit(code)
"""
_BYTES_PER_UNIT_OF_RSS = 1 if sys.platform == "darwin" else 1024


class Usage(NamedTuple):
    seconds: float
    gigabytes: float
    processor_seconds: float

    def __str__(self) -> str:
        return f"{seconds(self.seconds)}, {self.gigabytes:.1f} GB"


class Row(NamedTuple):
    work: str
    measured: object
    beside: str = ""
    target: str = ""
    met: bool | None = None

    def __str__(self) -> str:
        verdict = "" if self.met is None else "yes" if self.met else "no"
        return f"| {self.work} | {self.measured} | {self.beside} | {self.target} | {verdict} |"


def seconds(value: float) -> str:
    return f"{value:.{2 if value < 1 else 1 if value < 20 else 0}f} s"


def within(work: str, usage: Usage, most_seconds: float, most_gigabytes: float | None = None) -> Row:
    target = f"{most_seconds:,g} s" + (f", {most_gigabytes:g} GB" if most_gigabytes else "")
    met = usage.seconds <= most_seconds and usage.gigabytes <= (most_gigabytes or usage.gigabytes)
    return Row(work, usage, "", target, met)


def timed(work: Callable[[], _Result]) -> tuple[float, _Result]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def median_of_three(measure: Callable[[], _Result], key: Callable[[_Result], float]) -> _Result:
    return sorted((measure() for _ in range(3)), key=key)[1]


def by_time(usage: Usage) -> float:
    return usage.seconds


@contextmanager
def prefect_server() -> Iterator[str]:
    from prefect.settings import get_current_settings
    from prefect.testing.utilities import prefect_test_harness

    with prefect_test_harness(server_startup_timeout=180):
        yield str(get_current_settings().api.url)


class Trained(NamedTuple):
    home: Path
    first_load: Usage
    training: Usage


@dataclass
class Bench:
    folder: Path
    networks: Path
    shared: Path
    server: str
    _trained: dict[Size, Trained] = field(default_factory=dict)

    @property
    def environment(self) -> dict[str, str]:
        return os.environ | {"PREFECT_API_URL": self.server}

    def python(self, *words: object) -> Usage:
        """A whole process, from its start to its end."""
        command = [sys.executable, "-c", _MEASURED, sys.executable, *map(str, words)]
        done = subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True)
        is_degraded = "status" in words and done.returncode == 1 and not done.stderr
        if done.returncode and not is_degraded:
            raise RuntimeError(f"{' '.join(command[4:])} failed:\n{done.stderr}")
        elapsed, peak, busy = map(float, done.stdout.split())
        return Usage(elapsed, peak * _BYTES_PER_UNIT_OF_RSS / 1e9, busy)

    def aqcast(self, *words: object) -> Usage:
        return self.python("-m", "aqcast", *words)

    def network(self, size: Size) -> Path:
        if not (folder := self.networks / f"network-{size.stations}-{size.days}").exists():
            write_network(folder, size)
        return folder

    def trained(self, size: Size) -> Trained:
        """A home as it stands on the night before the network's last morning."""
        if size not in self._trained:
            home = self.folder / f"home-{size.stations}-{size.days}"
            first_load = self.aqcast("ingest", self.network(size) / "history", "--home", home)
            training = self.aqcast("train", "--date", TODAY - timedelta(days=1), "--home", home)
            self._trained[size] = Trained(home, first_load, training)
        return self._trained[size]

    def on_the_morning(self, size: Size) -> Path:
        """A new copy of the trained home, with the morning's files in its inbox."""
        shutil.rmtree(home := self.folder / "morning", ignore_errors=True)
        shutil.copytree(self.trained(size).home, home)
        shutil.copytree(self.network(size) / "morning", home / "inbox", dirs_exist_ok=True)
        os.sync()
        return home

    def daily_run(self, home: Path) -> Usage:
        return self.aqcast("run", "--date", TODAY, "--home", home)
