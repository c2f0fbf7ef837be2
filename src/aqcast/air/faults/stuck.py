"""Sensors that hold one value."""

import polars as pl

from aqcast.air.faults.witnesses import EPISODE, OTHER_SIZE, Witnesses, before
from aqcast.air.variables import DECIMALS, POLLUTANTS

# The hours for which one value is suspect, by its least size in steps of the instrument's resolution.
# Just above zero lies the detection limit, which healthy instruments report for weeks.
_QUICK_TO_VARY = {0: 48, 1: None, 4: 30, 10: 12, 30: 8}
_SLOW_TO_VARY = {0: 168, 1: None, 4: 72, 10: 30, 30: 12}
_STUCK_HOURS = dict.fromkeys(POLLUTANTS, _QUICK_TO_VARY) | dict.fromkeys(["so2", "co"], _SLOW_TO_VARY)


def with_stuck(frame: pl.LazyFrame, name: str, witnesses: Witnesses) -> pl.LazyFrame:
    """`_stuck`: 1 where the value is one of a run that lasted too long for its size."""
    value, time = pl.col(name), pl.col("time")
    suspect_hours = pl.lit(None, pl.Int32)
    for steps, hours in _STUCK_HOURS[name].items():
        suspect_hours = (
            pl.when(value * 10 ** DECIMALS[name] >= steps).then(pl.lit(hours, pl.Int32)).otherwise(suspect_hours)
        )

    # A short gap, such as the daily calibration, does not end a run.
    held = value.forward_fill(limit=2).over("station")
    starts = held.ne_missing(before(held)) | ~pl.col("_same_station_before").fill_null(False)
    row, first_row = pl.int_range(pl.len()), pl.col("_first_row")
    next_overdue = pl.when(row - first_row + 1 >= suspect_hours).then(row).backward_fill()
    known_at = pl.when(first_row.gather(next_overdue) == first_row).then(time.gather(next_overdue))

    confirmed = witnesses.highest(value) >= value / 2
    if name in OTHER_SIZE:
        other = pl.col(OTHER_SIZE[name])
        confirmed = confirmed.fill_null((other >= EPISODE[OTHER_SIZE[name]] / 2) & (other != before(other)))
    saturated = (value >= EPISODE[name]) & confirmed.fill_null(False)
    stuck = pl.when(value.is_not_null() & ~saturated).then(pl.col(f"{name}_stuck_known_at").is_not_null())
    return (
        frame.with_columns(_first_row=pl.when(starts).then(row).forward_fill())
        .with_columns(known_at.alias(f"{name}_stuck_known_at"))
        .with_columns(stuck.cast(pl.Float64).alias(f"{name}_stuck"))
    )
