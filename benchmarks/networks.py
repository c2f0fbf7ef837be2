"""Writes a simulated network as files: its history, and apart from that what arrives on its last morning."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import islice
from pathlib import Path

import polars as pl

from aqcast.forecast.snapshots import first_cutoff
from aqcast.settings import Settings
from aqcast.sources.simulation import PREFIX, simulate

CITIES_PER_FILE = 50
TODAY = date(2026, 12, 20)


@dataclass(frozen=True)
class Size:
    stations: int
    days: int
    run_days: int

    def __str__(self) -> str:
        return f"{self.stations:,} stations, {self.days} days"


def write_network(folder: Path, size: Size) -> None:
    settings = Settings()
    cutoff_hour = settings.forecast.cutoff_hour
    cities = simulate(size.stations, size.days, TODAY, settings.timezone, cutoff_hour, run_days=size.run_days)
    arrives = {
        "stations": pl.lit(TODAY - timedelta(days=1)),
        "readings": first_cutoff(pl.col("time"), cutoff_hour),
        "runs": pl.col("run_date"),
    }
    morning: dict[str, list[pl.DataFrame]] = {"readings": [], "runs": []}
    for part in ("history", "morning"):
        (folder / part).mkdir(parents=True)
    for number, some in enumerate(iter(lambda: list(islice(cities, CITIES_PER_FILE)), [])):
        for kind, arrival in arrives.items():
            rows = pl.concat(getattr(city, kind) for city in some)
            rows.filter(arrival < TODAY).write_parquet(folder / "history" / f"{PREFIX}{kind}-{number:03}.parquet")
            if kind in morning:
                morning[kind].append(rows.filter(arrival == TODAY))
    for kind, parts in morning.items():
        pl.concat(parts).write_csv(folder / "morning" / f"{PREFIX}{kind}.csv")
