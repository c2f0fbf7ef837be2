"""Writes a simulated network as files: its history, and apart from that what arrives on its last morning.

    python benchmarks/simulated_network.py FOLDER STATIONS DAYS RUN_DAYS DATE

Load FOLDER/history and train, then move FOLDER/morning into the inbox to time a daily run.
"""

import sys
from datetime import date, timedelta
from itertools import islice
from pathlib import Path

import polars as pl

from aqcast.forecast.snapshots import first_cutoff
from aqcast.settings import Settings
from aqcast.sources.simulation import PREFIX, simulate

CITIES_PER_FILE = 50


def main(folder: Path, stations: int, days: int, run_days: int, today: date) -> None:
    settings = Settings()
    cutoff_hour = settings.forecast.cutoff_hour
    cities = simulate(stations, days, today, settings.timezone, cutoff_hour, run_days=run_days)
    arrives = {
        "stations": pl.lit(today - timedelta(days=1)),
        "readings": first_cutoff(pl.col("time"), cutoff_hour),
        "runs": pl.col("run_date"),
    }
    morning: dict[str, list[pl.DataFrame]] = {"readings": [], "runs": []}
    for part in ("history", "morning"):
        (folder / part).mkdir(parents=True)
    for number, some in enumerate(iter(lambda: list(islice(cities, CITIES_PER_FILE)), [])):
        for kind, arrival in arrives.items():
            rows = pl.concat(getattr(city, kind) for city in some)
            rows.filter(arrival < today).write_parquet(folder / "history" / f"{PREFIX}{kind}-{number:03}.parquet")
            if kind in morning:
                morning[kind].append(rows.filter(arrival == today))
    for kind, parts in morning.items():
        pl.concat(parts).write_csv(folder / "morning" / f"{PREFIX}{kind}.csv")


if __name__ == "__main__":
    folder, *sizes, day = sys.argv[1:]
    main(Path(folder), *map(int, sizes), date.fromisoformat(day))
