"""Daily values from valid hours, for stations and cities."""

from collections.abc import Sequence

import polars as pl

from aqcast.air.arithmetic import exact_mean, exact_rolling_mean
from aqcast.air.frames import with_floats
from aqcast.air.hours import every_hour, variables_in
from aqcast.air.variables import POLLUTANTS
from aqcast.air.wind import wind_components, wind_direction

HOURS_FOR_A_DAY = 20
HOURS_FOR_AN_OZONE_WINDOW = 6
WINDOWS_FOR_AN_OZONE_DAY = 14
OZONE_COUNTS_ANYWAY_ABOVE = 160


def daily_values(hours: pl.DataFrame, by: Sequence[str] = ("station",)) -> pl.DataFrame:
    """One row per series and date, from valid hours whose `time` labels the start of the hour.

    `o3` is the highest 8-hour mean inside the day and `o3_1h` the highest hour. `wind_direction` is
    that of the mean wind vector. The rest are means. A value with too few hours is missing.
    """
    variables = variables_in(hours)
    hours = with_floats(hours.select(*by, "time", *variables), variables)
    grid = every_hour(hours, by).with_columns(date=pl.col("time").dt.date())
    values = {name: exact_mean(pl.col(name), HOURS_FOR_A_DAY) for name in variables}
    if "o3" in variables:
        grid = grid.with_columns(o3_8h=_ozone_windows(by))
        highest, enough = pl.col("o3_8h").max(), pl.col("o3_8h").count() >= WINDOWS_FOR_AN_OZONE_DAY
        values["o3"] = pl.when(enough | (highest > OZONE_COUNTS_ANYWAY_ABOVE)).then(highest)
        values["o3_1h"] = pl.col("o3").max()
    if "wind_direction" in variables:
        speed = pl.col("wind_speed") if "wind_speed" in variables else pl.lit(1.0)
        components = wind_components(speed, pl.col("wind_direction"))
        values["wind_direction"] = wind_direction(*(exact_mean(part, HOURS_FOR_A_DAY) for part in components))
    return grid.group_by(*by, "date", maintain_order=True).agg(**values)


def _ozone_windows(by: Sequence[str]) -> pl.Expr:
    """The 8-hour mean ending with each hour of a full grid, where the window lies inside the day."""
    inside = pl.all_horizontal(pl.col(key) == pl.col(key).shift(7) for key in [*by, "date"])
    return pl.when(inside).then(exact_rolling_mean(pl.col("o3"), 8, HOURS_FOR_AN_OZONE_WINDOW))


def with_published(days: pl.DataFrame, published: pl.DataFrame) -> pl.DataFrame:
    """Let published daily readings serve for each value that the hours do not give."""
    keys = ["station", "date"]
    published = with_floats(published, POLLUTANTS).select(*keys, *POLLUTANTS)
    both = with_floats(days, POLLUTANTS).join(published, on=keys, how="full", coalesce=True, suffix="_published")
    return (
        both.with_columns(pl.coalesce(name, f"{name}_published") for name in POLLUTANTS)
        .drop(f"{name}_published" for name in POLLUTANTS)
        .sort(keys)
    )


def city_values(days: pl.DataFrame, stations: pl.DataFrame, by: Sequence[str] = ("date",)) -> pl.DataFrame:
    """Each city's concentrations: the mean over those of its stations that have a value."""
    cities = stations.select("station", "city").drop_nulls()
    return (
        with_floats(days, POLLUTANTS)
        .select("station", *by, *POLLUTANTS)
        .join(cities, on="station")
        .group_by("city", *by)
        .agg(
            *(exact_mean(pl.col(name)).alias(name) for name in POLLUTANTS),
            stations=pl.any_horizontal(pl.col(POLLUTANTS).is_not_null()).sum().cast(pl.Int32),
        )
        .sort("city", *by)
    )
