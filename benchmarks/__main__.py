"""Times aqcast and its rivals, and prints the table of docs/speed.md."""

import argparse
import os
import platform
import sys
import tempfile
import traceback
from contextlib import ExitStack
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import psutil

from aqcast import telemetry

NAMES = ("backfill", "training", "cleaning", "aqi", "ingest", "city", "national", "cluster")
LIBRARIES = ("polars", "duckdb", "lightgbm", "prefect", "dask", "pandas", "mlforecast", "python-aqi")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of {', '.join(NAMES)} [default: all]")
    parser.add_argument("--shared", type=Path, default=Path(__file__).parents[2] / "shared", help="the real data")
    parser.add_argument("--folder", type=Path, help="where to make the networks and homes, which take 20 GB")
    parser.add_argument("--networks", type=Path, help="a folder that keeps the simulated networks for the next run")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"no benchmark called {', '.join(sorted(unknown))}")
    telemetry.opt_out()
    failed = []
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=options.folder)))
        os.environ["PREFECT_HOME"] = str(folder / "prefect")
        os.environ["PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL"] = "CRITICAL"
        from benchmarks.bench import Bench, prefect_server

        bench = Bench(
            folder,
            (options.networks or folder).resolve(),
            options.shared.resolve(),
            stack.enter_context(prefect_server()),
        )
        memory = psutil.virtual_memory().total / 1e9
        print(f"{os.cpu_count()} cores, {memory:.0f} GB, {platform.machine()}, Python {platform.python_version()}")
        print(", ".join(f"{name} {version(name)}" for name in LIBRARIES))
        print("\n| work | aqcast | beside | target | met |\n|---|---|---|---|---|")
        for name in options.names or NAMES:
            print(f"Timing {name}", file=sys.stderr)
            try:
                for row in import_module(f"benchmarks.{name}").measure(bench):
                    print(row, flush=True)
            except Exception:  # the others are still worth their hour
                traceback.print_exc()
                failed.append(name)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
