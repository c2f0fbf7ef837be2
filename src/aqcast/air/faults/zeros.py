"""Gaps that were written as zeros."""

import polars as pl

from aqcast.air.faults.witnesses import last_where
from aqcast.air.variables import POLLUTANTS, WEATHER


def zero_statistics(grid: pl.DataFrame) -> pl.DataFrame:
    """For each zero: `_zero_row`, 1 if its whole row reads like a gap, and `_zero_after`, the level it fell from."""
    zeros = pl.sum_horizontal(pl.col(POLLUTANTS) == 0)
    reported = pl.sum_horizontal(pl.col(POLLUTANTS).is_not_null())
    air_is_blank = (zeros >= 4) | ((zeros == reported) & (zeros >= 2))
    weather_is_blank = (pl.col("humidity") == 0) | (pl.col("pressure") == 0)
    blank = dict.fromkeys(POLLUTANTS, air_is_blank) | dict.fromkeys(WEATHER, weather_is_blank)
    return (
        grid.lazy()
        .with_columns(
            *(_at_zero(name, is_blank.cast(pl.Float64)).alias(f"{name}_zero_row") for name, is_blank in blank.items()),
            *(
                _at_zero(name, last_where(pl.col(name), pl.col(name) != 0)).alias(f"{name}_zero_after")
                for name in POLLUTANTS
            ),
        )
        .collect()
    )


def _at_zero(name: str, statistic: pl.Expr) -> pl.Expr:
    return pl.when(pl.col(name) == 0).then(statistic)
