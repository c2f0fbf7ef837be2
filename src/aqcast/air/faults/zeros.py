"""Gaps that were written as zeros."""

import polars as pl

from aqcast.air.faults.rows import Grid
from aqcast.air.variables import MEASURED, POLLUTANTS, WEATHER


def zero_rows(frame: pl.DataFrame) -> pl.DataFrame:
    """For each zero: `_zero_row`, 1 if its whole row reads like a gap."""
    zeros = pl.sum_horizontal(pl.col(POLLUTANTS) == 0)
    reported = pl.sum_horizontal(pl.col(POLLUTANTS).is_not_null())
    air_is_blank = (zeros >= 4) | ((zeros == reported) & (zeros >= 2))
    weather_is_blank = (pl.col("humidity") == 0) | (pl.col("pressure") == 0)
    blank = dict.fromkeys(POLLUTANTS, air_is_blank) | dict.fromkeys(WEATHER, weather_is_blank)
    return frame.filter(pl.any_horizontal(pl.col(MEASURED) == 0)).with_columns(
        pl.when(pl.col(name) == 0).then(is_blank.cast(pl.Float64)).alias(f"{name}_zero_row")
        for name, is_blank in blank.items()
    )


def falls_to_zero(hours: pl.DataFrame) -> list[pl.DataFrame]:
    """For each pollutant's zeros in a full hourly grid: `_zero_after`, the level that it fell from."""
    grid, falls = Grid(hours), []
    for name in POLLUTANTS:
        rows = grid.where(pl.col(name) == 0)
        falls.append(rows.statistics(name, **{f"{name}_zero_after": rows.last_where(pl.col(name) != 0)[name]}))
    return falls
