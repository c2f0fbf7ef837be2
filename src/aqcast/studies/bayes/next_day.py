"""Forecasts tomorrow's level from today's classes and weather, and replays that in time order."""

from collections.abc import Sequence
from datetime import timedelta

import numpy as np
import polars as pl

from aqcast.air.wind import with_wind_components
from aqcast.studies.bayes.classes import AQI, CLASSES
from aqcast.studies.bayes.network import learn

LEAST_HISTORY = 90
CHANCES = tuple(f"p_level_{number + 1}" for number in range(CLASSES))
_WEATHER = ("temperature", "humidity", "pressure", "wind_speed", "wind_east", "wind_north")
_SCHEMA = pl.Schema(
    {"station": pl.String(), "target_date": pl.Date()}
    | dict.fromkeys(("level", "observed", "persistence", "commonest"), pl.Int8())
    | dict.fromkeys(CHANCES, pl.Float64())
    | {"predictors": pl.String()}
)


def replay(days: pl.DataFrame, pollutants: Sequence[str]) -> pl.DataFrame:
    """A forecast from each classed day, with levels from 1. Each month's network knows only the earlier months."""
    outcomes = days.select("station", target_date="date", tomorrow=AQI)
    pairs = (
        with_wind_components(days)
        .with_columns(target_date=pl.col("date") + timedelta(days=1))
        .join(outcomes, on=["station", "target_date"], how="left")
        .with_columns(month=pl.col("target_date").dt.month_start())
    )
    forecasts = [pl.DataFrame(schema=_SCHEMA)]
    for (month,), rows in pairs.group_by("month"):
        past = pairs.filter(pl.col("month") < month).drop_nulls("tomorrow")
        if past["date"].n_unique() >= LEAST_HISTORY:
            forecasts.append(_forecast(past, rows, pollutants))
    return pl.concat(forecasts).sort("station", "target_date")


def _forecast(past: pl.DataFrame, rows: pl.DataFrame, pollutants: Sequence[str]) -> pl.DataFrame:
    weather = {name: _thirds(past[name]) for name in _WEATHER if past[name].count()}
    # Stations share their weather, so a date counts once however many report it.
    weight = past["date"].n_unique() / len(past)
    network = learn(
        past.with_columns(**weather), [AQI, *pollutants, "season", *weather], "tomorrow", prior=1, weight=weight
    )
    chances = network.posterior(rows.with_columns(**weather))
    return rows.select(
        "station",
        "target_date",
        level=pl.Series(chances.argmax(axis=1) + 1),
        observed=pl.col("tomorrow") + 1,
        persistence=pl.col(AQI) + 1,
        commonest=int(np.bincount(past["tomorrow"].to_numpy()).argmax()) + 1,
        **{name: pl.Series(column) for name, column in zip(CHANCES, chances.T, strict=True)},
        predictors=pl.lit("+".join(network.parents["tomorrow"]) or None),
    ).cast(_SCHEMA)


def _thirds(past: pl.Series) -> pl.Expr:
    """Low, middle or high among the past's values. The fourth class is for a missing value."""
    above = [pl.col(past.name) > past.quantile(share) for share in (1 / 3, 2 / 3)]
    return pl.sum_horizontal(above, ignore_nulls=False).fill_null(CLASSES - 1)
