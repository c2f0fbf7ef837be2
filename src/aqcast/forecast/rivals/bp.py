"""A back-propagation network for each pollutant, from the run's concentrations and weather to the day's value."""

import polars as pl

from aqcast.air.arithmetic import exact_mean
from aqcast.air.variables import POLLUTANTS
from aqcast.forecast.rivals.interface import WEATHER, Evidence, Forecaster, can_train_on
from aqcast.forecast.rivals.network import Network, Start

# The stations share a network, so it is told each one's mean.
_INPUTS = (*POLLUTANTS, *WEATHER, "station_mean")


def train(evidence: Evidence, start: Start | None = None) -> Forecaster:
    past, fits = evidence.past_runs(), {}
    for name in POLLUTANTS:
        observed = f"{name}_observed"
        rows = past.drop_nulls([name, observed])
        if can_train_on(rows):
            means = rows.group_by("station").agg(station_mean=exact_mean(pl.col(observed)))
            inputs = _with_means(rows, means).select(_INPUTS)
            fits[name] = means, Network(inputs.to_numpy(), rows.select(observed).to_numpy(), start)

    def forecast(_: Evidence, cases: pl.DataFrame) -> pl.DataFrame:
        answers = dict.fromkeys(POLLUTANTS, pl.Series([None] * len(cases), dtype=pl.Float64))
        for name, (means, network) in fits.items():
            rows = _with_means(cases, means)
            values = pl.Series(network.predict(rows.select(_INPUTS).to_numpy())[:, 0])
            answers[name] = values.set(rows[name].is_null() | rows["station_mean"].is_null(), None)
        return pl.DataFrame(answers)

    return forecast


def _with_means(rows: pl.DataFrame, means: pl.DataFrame) -> pl.DataFrame:
    return rows.join(means, on="station", how="left", maintain_order="left")
