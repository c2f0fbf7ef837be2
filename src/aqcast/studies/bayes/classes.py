"""Turns days into four classes of each variable, numbered from 0."""

from collections.abc import Iterable

import polars as pl

from aqcast.air.aqi import level

CLASSES = 4
AQI = "aqi"
SEASONS = ("spring", "summer", "autumn", "winter")


def with_classes(days: pl.DataFrame, pollutants: Iterable[str]) -> pl.DataFrame:
    """Each pollutant and the AQI become the level of their index, with levels 4 to 6 as one. Adds `season`."""
    indices = {name: f"iaqi_{name}" for name in pollutants} | {AQI: AQI}
    classes = {name: level(pl.col(index)).clip(upper_bound=CLASSES) - 1 for name, index in indices.items()}
    return days.drop_nulls(list(indices.values())).with_columns(
        **classes, season=(pl.col("date").dt.month() + 9) % 12 // 3
    )
