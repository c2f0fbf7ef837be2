"""Everything that a forecast is made from, and which of it serves which date."""

import zlib
from dataclasses import dataclass
from datetime import date, timedelta

import polars as pl

from aqcast.air.standards import BY_DATE
from aqcast.air.variables import POLLUTANTS
from aqcast.forecast.snapshots import KEYS

# Features read this far back from their issue date.
LOOKBACK_DAYS = 60
LONGEST_LEAD = 15
# Past this many station-days, training takes an even sample.
MOST_TRAINING_DAYS = 60_000


@dataclass(frozen=True)
class History:
    snapshots: pl.DataFrame
    run_days: pl.DataFrame
    neighbours: pl.DataFrame
    # Whose daily values the snapshots and run days hold.
    standard: str = BY_DATE

    def to_forecast(self, issue_date: date) -> pl.DataFrame:
        """The stations with a reading in the lookback, or a run that reaches the issue date or beyond."""
        since = issue_date - timedelta(days=LOOKBACK_DAYS - 1)
        measured = self.snapshots.filter(
            pl.col("issue_date").is_between(since, issue_date),
            pl.any_horizontal(pl.col(f"{name}_yesterday").is_not_null() for name in POLLUTANTS),
        )
        modelled = self.run_days.filter(pl.col("run_date") <= issue_date, pl.col("target_date") >= issue_date)
        stations = pl.concat([measured["station"], modelled["station"]]).unique().sort()
        return stations.to_frame().with_columns(issue_date=issue_date)

    def to_learn_from(self, train_date: date, days: int) -> pl.DataFrame:
        """The stations and earlier issue dates that a model for `train_date` learns from."""
        since = train_date - timedelta(days=days)
        keys = self.snapshots.select(KEYS).filter(pl.col("issue_date").is_between(since, train_date, closed="left"))
        if len(keys) <= MOST_TRAINING_DAYS:
            return keys
        # Steps of the golden ratio spread each station's sample evenly, and keep it the same from night to night.
        start = {station: zlib.crc32(station.encode()) / 2**32 for station in keys["station"].unique()}
        draw = (pl.col("station").replace_strict(start) + pl.col("issue_date").cast(pl.Int32) * 0.6180339887) % 1
        return keys.filter(draw < MOST_TRAINING_DAYS / len(keys))
