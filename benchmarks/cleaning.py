"""Cleaning, daily values and the AQI through the library, beside vectorised pandas doing the same."""

from collections.abc import Iterator
from unittest.mock import patch

import polars as pl

from aqcast.air import daily_aqi, daily_values, valid_values
from aqcast.air.frames import READINGS, STATIONS
from aqcast.air.hours import every_hour
from aqcast.air.neighbours import find_neighbours
from aqcast.air.standards import HJ_633_2012
from aqcast.expectations import validation
from aqcast.expectations.checks import check_readings
from aqcast.settings import Checks
from benchmarks import pandas_cleaning
from benchmarks.bench import PROVINCE, Bench, Row, median_of_three, seconds, timed


def measure(bench: Bench) -> Iterator[Row]:
    files = bench.network(PROVINCE) / "history"
    readings, stations = (pl.read_parquet(files / f"*{kind}*").rechunk() for kind in ("readings", "stations"))
    neighbours = find_neighbours(STATIONS.conform(stations, "UTC"), Checks().neighbour_km)
    ours, judging, days = median_of_three(lambda: _aqcast(readings, neighbours), lambda run: run[0])
    given = readings.to_pandas(), neighbours.to_pandas()
    theirs, table = median_of_three(lambda: timed(lambda: pandas_cleaning.daily_aqi(*given)), lambda run: run[0])

    rival = pl.from_pandas(table.reset_index()).select("station", date=pl.col("time").dt.date(), theirs="aqi")
    same = days.join(rival, on=["station", "date"]).select(pl.col("aqi").eq_missing(pl.col("theirs")).mean()).item()
    yield Row(
        f"cleaning, daily values and AQI, {PROVINCE}",
        f"{seconds(ours)}, and {seconds(judging)} for the expectations",
        f"pandas {seconds(theirs)}, {same:.2%} of AQIs equal: {theirs / ours:.1f}×",
        "4×",
        theirs >= 4 * ours,
    )


def _aqcast(readings: pl.DataFrame, neighbours: pl.DataFrame) -> tuple[float, float, pl.DataFrame]:
    """The seconds outside Great Expectations and inside it, and the days."""
    inside, judge = [], validation.unexpected_values

    def stopwatch(*given: object) -> object:
        elapsed, result = timed(lambda: judge(*given))
        inside.append(elapsed)
        return result

    def clean() -> pl.DataFrame:
        hours = every_hour(readings)
        valid = valid_values(hours, check_readings(hours, neighbours, Checks()), READINGS.keys)
        return daily_aqi(daily_values(valid), HJ_633_2012.name)

    with patch.object(validation, "unexpected_values", stopwatch):
        elapsed, days = timed(clean)
    return elapsed - sum(inside), sum(inside), days
