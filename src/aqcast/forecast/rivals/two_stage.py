"""A network gives the weather for the time of year; a forest maps the run's departure from it to the run's error."""

import numpy as np
import polars as pl
from sklearn.ensemble import RandomForestRegressor

from aqcast.air.arithmetic import exact_mean
from aqcast.air.variables import POLLUTANTS
from aqcast.forecast.rivals.interface import WEATHER, Evidence, Forecaster, can_train_on
from aqcast.forecast.rivals.network import Network

_FOREST = {"n_estimators": 40, "min_samples_leaf": 10, "max_features": 1 / 3, "max_samples": 0.5, "random_state": 0}
_HOURS_FOR_A_MEAN = 12

# For each station, the weather variables that it measures and the network that predicts them.
_Climates = dict[str, tuple[list[str], Network]]


def train(evidence: Evidence) -> Forecaster:
    climates, past, fits = _fit_climates(_daily_weather(evidence)), evidence.past_runs(), {}
    weather_errors = _weather_errors(past, climates)
    for name in POLLUTANTS:
        rows = past.with_row_index().with_columns(error=pl.col(f"{name}_observed") - pl.col(name)).drop_nulls("error")
        if can_train_on(rows):
            # The stations share a forest, so each one's mean error is set aside.
            means = dict(rows.group_by("station").agg(exact_mean(pl.col("error"))).rows())
            errors = rows["error"] - rows["station"].replace_strict(means)
            forest = RandomForestRegressor(**_FOREST).fit(weather_errors[rows["index"].to_numpy()], errors.to_numpy())
            fits[name] = means, forest

    def forecast(_: Evidence, cases: pl.DataFrame) -> pl.DataFrame:
        inputs = _weather_errors(cases, climates)
        errors = dict.fromkeys(POLLUTANTS, pl.lit(None)) | {
            name: pl.col("station").replace_strict(means, default=None) + pl.Series(forest.predict(inputs))
            for name, (means, forest) in fits.items()
        }
        return cases.select(pl.col(name) + error for name, error in errors.items())

    return forecast


def _daily_weather(evidence: Evidence) -> pl.DataFrame:
    assert evidence.hours is not None
    return (
        evidence.hours.readings.with_columns(target_date=pl.col("time").dt.date())
        .filter(pl.col("target_date") < pl.col("issue_date"))
        .group_by("station", "target_date")
        .agg(exact_mean(pl.col(name), _HOURS_FOR_A_MEAN).alias(name) for name in WEATHER)
        .sort("station", "target_date")
    )


def _fit_climates(observed: pl.DataFrame) -> _Climates:
    climates = {}
    for (station,), days in observed.group_by("station"):
        measured = [name for name in WEATHER if can_train_on(days.drop_nulls(name))]
        if measured and can_train_on(days := days.drop_nulls(measured)):
            climates[station] = measured, Network(_time_of_year(days), days.select(measured).to_numpy())
    return climates


def _weather_errors(run_days: pl.DataFrame, climates: _Climates) -> np.ndarray:
    """The run's weather less the network's; zero where either is missing."""
    errors = np.zeros((len(run_days), len(WEATHER)))
    for (station,), rows in run_days.with_row_index().group_by("station"):
        if station in climates:
            measured, network = climates[station]
            cells = np.ix_(rows["index"].to_numpy(), np.isin(WEATHER, measured))
            errors[cells] = rows.select(measured).to_numpy() - network.predict(_time_of_year(rows))
    return np.nan_to_num(errors)


def _time_of_year(days: pl.DataFrame) -> np.ndarray:
    turn = days["target_date"].dt.ordinal_day().to_numpy() * (2 * np.pi / 365.25)
    return np.column_stack([np.sin(turn), np.cos(turn)])
