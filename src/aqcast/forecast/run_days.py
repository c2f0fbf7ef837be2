"""A model run, summed up for each day that it reaches."""

import polars as pl

from aqcast.air.arithmetic import exact_mean
from aqcast.air.daily import daily_values
from aqcast.air.standards import BY_DATE
from aqcast.air.variables import POLLUTANTS
from aqcast.air.wind import with_wind_components

_HOURS = {"night": (0, 7), "afternoon": (11, 17), "evening": (18, 23)}
_DAILY_WEATHER = (
    *("temperature", "humidity", "specific_humidity", "pressure", "wind_speed", "wind_east", "wind_north"),
    *("rain", "cloud_cover", "boundary_layer_height", "sunshine", "longwave_radiation", "sensible_heat_flux"),
)
_WEATHER_BY_PART = {
    "night": ("wind_speed", "boundary_layer_height"),
    "afternoon": (
        *("temperature", "humidity", "wind_speed", "wind_east", "wind_north"),
        *("rain", "cloud_cover", "boundary_layer_height"),
    ),
    "evening": ("wind_speed", "boundary_layer_height"),
}
RUN_WEATHER = (*_DAILY_WEATHER, *(f"{name}_{part}" for part, names in _WEATHER_BY_PART.items() for name in names))
PARTS_OF_DAY = tuple(_HOURS)


def summarise_runs(runs: pl.DataFrame, cutoff_hour: int, standard: str = BY_DATE) -> pl.DataFrame:
    """One row per station, run_date and target_date: the daily values, and means over parts of the day.

    `_latest` is the mean over the hours that a snapshot's `_latest` covers.
    """
    series, hour = ["station", "run_date"], pl.col("hour")
    hours = with_wind_components(runs).with_columns(
        date=pl.col("time").dt.date(),
        hour=pl.col("time").dt.hour(),
        sunshine=pl.coalesce("solar_radiation", "shortwave_radiation"),
    )
    parts = _HOURS | {"latest": (cutoff_hour - 2, cutoff_hour)}
    by_part = {
        f"{name}_{part}": pl.when(hour.is_between(*span)).then(name)
        for part, span in parts.items()
        for name in (*POLLUTANTS, *_WEATHER_BY_PART.get(part, ()))
    }
    means = (
        hours.lazy()
        .with_columns(**by_part)
        .group_by(*series, "date")
        .agg(
            *(exact_mean(pl.col(name), at_least=18).alias(name) for name in _DAILY_WEATHER),
            *(exact_mean(pl.col(name)).alias(name) for name in by_part),
        )
        .collect()
    )
    days = daily_values(runs.select(*series, "time", *POLLUTANTS), series, standard).select(
        *series, "date", *POLLUTANTS
    )
    return (
        days.join(means, on=[*series, "date"])
        .filter(pl.any_horizontal(pl.col(POLLUTANTS).is_not_null()), pl.col("date") >= pl.col("run_date"))
        .rename({"date": "target_date"})
        .sort(*series, "target_date")
    )
