"""The last whole day observed, for each pollutant."""

import polars as pl

from aqcast.air.variables import POLLUTANTS
from aqcast.forecast.rivals.interface import Evidence, Forecaster


def train(evidence: Evidence) -> Forecaster:
    return _last_day


def _last_day(known: Evidence, cases: pl.DataFrame) -> pl.DataFrame:
    last = known.observed_days().group_by("station").agg(pl.col(POLLUTANTS).drop_nulls().last())
    return cases.select("station").join(last, on="station", how="left", maintain_order="left").drop("station")
