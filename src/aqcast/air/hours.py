"""Hourly frames: a row for every hour, and values without the flagged ones."""

from collections.abc import Sequence

import polars as pl

from aqcast.air.variables import POLLUTANTS, VARIABLES

HOUR = pl.duration(hours=1)


def every_hour(hours: pl.DataFrame, by: Sequence[str] = ("station",)) -> pl.DataFrame:
    """Each series from its first day's midnight to its last day's end, in order, gaps as empty rows."""
    time, keys = pl.col("time"), [*by, "time"]
    hours = hours.with_columns(time.dt.cast_time_unit("us"))
    if hours.is_empty():
        return hours
    # Trimming a wider range works also where daylight saving skips midnight itself.
    margin = pl.duration(hours=25)
    grid = (
        hours.group_by(by)
        .agg(first=time.min(), last=time.max())
        .sort(by)
        .with_columns(time=pl.datetime_ranges(pl.col("first") - margin, pl.col("last") + margin, "1h"))
        .with_columns(pl.col("first", "last").dt.date())
        .explode("time")
        .filter(time.dt.date().is_between("first", "last"))
        .select(keys)
    )
    try:
        return grid.join(hours, on=keys, how="left", maintain_order="left", validate="1:1")
    except pl.exceptions.ComputeError as error:
        raise ValueError(f"each {', '.join(keys)} may appear only once") from error


def valid_values(frame: pl.DataFrame, flags: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """Blank the flagged values. What is left below zero is instrument noise, and becomes zero."""
    flagged_rows = frame.select(keys).with_row_index("row").join(flags.select(*keys, "variable"), on=list(keys))
    blanked = [
        frame[variable].clone().scatter(rows["row"].unique(), None)
        for (variable,), rows in flagged_rows.group_by("variable")
        if variable in frame.columns
    ]
    return frame.with_columns(blanked).with_columns(
        pl.col(name).clip(lower_bound=0) for name in POLLUTANTS if name in frame.columns
    )


def variables_in(frame: pl.DataFrame) -> list[str]:
    return [name for name in VARIABLES if name in frame.columns]
