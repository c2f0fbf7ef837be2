"""The hours and variables that a study of the weather can use."""

from collections.abc import Sequence

import polars as pl

from aqcast.air.wind import wind_components
from aqcast.errors import NoDataError

LEAST_HOURS = 14 * 24
# The direction as a unit vector, so that 359° lies beside 1°.
DIRECTION = ("from_east", "from_north")


def with_direction(hours: pl.DataFrame) -> pl.DataFrame:
    """A calm has no direction, whatever the vane says, and gets the zero vector."""
    parts = wind_components(pl.lit(1.0), pl.col("wind_direction"))
    calm = pl.when(pl.col("wind_speed") == 0).then(0.0)
    return hours.with_columns(calm.otherwise(part).alias(name) for name, part in zip(DIRECTION, parts, strict=True))


def complete_hours(hours: pl.DataFrame, names: Sequence[str]) -> tuple[pl.DataFrame, list[str]]:
    """The hours that have every usable variable, and those variables.

    One that is constant, or has under half the hours of the best covered, is not usable.
    """
    counts = {name: hours[name].count() for name in names if hours[name].drop_nulls().n_unique() > 1}
    usable = [name for name, count in counts.items() if 2 * count >= max(counts.values())]
    complete = hours.drop_nulls(usable).sort("time") if usable else hours.clear()
    usable = [name for name in usable if complete[name].n_unique() > 1]
    if (found := len(complete) if usable else 0) < LEAST_HOURS:
        raise NoDataError(f"{found} valid hours of weather, and {LEAST_HOURS} are needed")
    return complete, usable


def freshest(runs: pl.DataFrame) -> pl.DataFrame:
    """Each hour from the latest run that reaches it."""
    return runs.filter(pl.col("run_date") == pl.col("run_date").max().over("station", "time")).drop("run_date")


def dated(rows: pl.DataFrame, hours: pl.DataFrame) -> pl.DataFrame:
    """A result's `rows`, with the first and last date of the `hours` behind them."""
    days = hours["time"].dt.date()
    return rows.with_columns(first_date=pl.lit(days.min()), last_date=pl.lit(days.max()))
