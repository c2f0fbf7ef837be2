"""PM10 and PM2.5 that cannot both be right."""

import polars as pl

from aqcast.air.faults.witnesses import EPISODE, Witnesses, after, around, last_where
from aqcast.air.hours import HOUR

_PM_NOISE = 20


def with_pm_ratios(frame: pl.LazyFrame, witnesses: Witnesses) -> pl.LazyFrame:
    """`_inverted`: PM2.5 over PM10, charged to the size that strayed. `pm10_alone`: PM10 over all its witnesses."""
    fine, coarse = pl.col("pm25"), pl.col("pm10")

    def strayed(name: str) -> pl.Expr:
        log = pl.col(f"_{name}_log")
        usual = pl.coalesce(pl.mean_horizontal(witnesses.each(log)), last_where(log, fine <= coarse + _PM_NOISE))
        return log - usual

    coarse_fell = (-strayed("pm10") > strayed("pm25")).fill_null(False)
    inverted = fine / (coarse + _PM_NOISE)
    # Dust is mostly coarse, so PM2.5 counts for more than a neighbour does.
    nearby = witnesses.highest(pl.max_horizontal(around(coarse)))
    alone = coarse / pl.max_horizontal(nearby, 1.6 * fine, _PM_NOISE)
    can_compare = (witnesses.highest(coarse) + fine + after(coarse)).is_not_null()
    return frame.with_columns(
        pm25_inverted=pl.when(~coarse_fell).then(inverted),
        pm10_inverted=pl.when(coarse_fell).then(inverted),
        pm10_alone=pl.when(coarse >= EPISODE["pm10"], can_compare).then(alone),
        pm10_alone_known_at=pl.col("time") + HOUR,
    )
