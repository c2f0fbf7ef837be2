"""PM10 and PM2.5 that cannot both be right."""

import polars as pl

from aqcast.air.faults.episodes import EPISODE
from aqcast.air.faults.rows import Grid
from aqcast.air.hours import HOUR

_PM_NOISE = 20


def inversions(grid: Grid) -> list[pl.DataFrame]:
    """`_inverted`: PM2.5 over PM10, charged to the size that strayed."""
    agree = pl.col("pm25") <= pl.col("pm10") + _PM_NOISE
    rows = grid.where(~agree)
    last_agreed = rows.last_where(agree)

    def strayed(name: str) -> pl.Expr:
        log = f"{name}_log"
        return rows[log] - pl.coalesce(pl.mean_horizontal(other[log] for other in rows.nearby), last_agreed[log])

    coarse_fell = (-strayed("pm10") > strayed("pm25")).fill_null(False)
    inverted = rows["pm25"] / (rows["pm10"] + _PM_NOISE)
    return [
        rows.statistics("pm25", pm25_inverted=pl.when(~coarse_fell).then(inverted)),
        rows.statistics("pm10", pm10_inverted=pl.when(coarse_fell).then(inverted)),
    ]


def coarse_alone(grid: Grid) -> pl.DataFrame:
    """`pm10_alone`: PM10 over all its witnesses."""
    rows = grid.where(pl.col("pm10") >= EPISODE["pm10"])
    nearby = pl.max_horizontal(hour["pm10"] for other in rows.nearby for hour in other.around)
    # Dust is mostly coarse, so PM2.5 counts for more than a neighbour does.
    alone = rows["pm10"] / pl.max_horizontal(nearby, 1.6 * rows["pm25"], _PM_NOISE)
    witnesses = pl.max_horizontal(other["pm10"] for other in rows.nearby) + rows["pm25"] + rows.after["pm10"]
    alone = pl.when(witnesses.is_not_null()).then(alone)
    return rows.statistics("pm10", pm10_alone=alone, known_at=pl.col("time") + HOUR)
