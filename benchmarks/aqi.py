"""The AQI of a million days through the library, beside python-aqi."""

from collections.abc import Iterator
from datetime import date

import aqi
import numpy as np
import polars as pl
from aqi import constants

from aqcast.air import daily_aqi
from benchmarks.bench import Bench, Row, median_of_three, seconds, timed

ROWS = 1_000_000
# Whole numbers within its tables, since python-aqi fails on others.
_THEIR_NAMES_AND_HIGHEST = {
    "so2": (constants.POLLUTANT_SO2_24H, 200),
    "no2": (constants.POLLUTANT_NO2_24H, 200),
    "pm10": (constants.POLLUTANT_PM10, 400),
    "pm25": (constants.POLLUTANT_PM25, 300),
    "o3": (constants.POLLUTANT_O3_8H, 300),
    "co": (constants.POLLUTANT_CO_24H, 6),
}


def measure(_: Bench) -> Iterator[Row]:
    random = np.random.default_rng(0)
    values = {name: random.integers(1, top, ROWS).astype(float) for name, (_, top) in _THEIR_NAMES_AND_HIGHEST.items()}
    days = pl.DataFrame(values).with_columns(date=date(2024, 5, 15))
    ours = median_of_three(lambda: timed(lambda: daily_aqi(days))[0], float)
    names, rows = [name for name, _ in _THEIR_NAMES_AND_HIGHEST.values()], days.drop("date").rows()
    theirs = timed(lambda: [aqi.to_aqi(list(zip(names, row, strict=True)), aqi.ALGO_MEP) for row in rows])[0]
    beside = f"python-aqi {seconds(theirs)}: {theirs / ours:.0f}×"
    yield Row("the AQI of a million rows", seconds(ours), beside, "100×", theirs >= 100 * ours)
