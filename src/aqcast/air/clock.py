"""Local dates and hours of long columns. Asking the time zone about each row would cost more than the checks do."""

from collections.abc import Callable
from functools import partial

import polars as pl

# Every zone's offset is a whole number of quarter hours.
_QUARTER_HOUR = {"ms": 900 * 10**3, "us": 900 * 10**6, "ns": 900 * 10**9}


def local_date(time: pl.Expr) -> pl.Expr:
    return time.map_batches(partial(_by_quarter_hour, read=lambda times: times.dt.date()), pl.Date)


def local_hour(time: pl.Expr) -> pl.Expr:
    return time.map_batches(partial(_by_quarter_hour, read=lambda times: times.dt.hour()), pl.Int8)


def _by_quarter_hour(times: pl.Series, read: Callable[[pl.Series], pl.Series]) -> pl.Series:
    if not isinstance(times.dtype, pl.Datetime) or not times.dtype.time_zone or not times.count():
        return read(times)
    step = _QUARTER_HOUR[times.dtype.time_unit]
    quarters = times.to_physical() // step
    first, last = quarters.to_frame("n").select(first=pl.min("n"), last=pl.max("n")).row(0)
    if last - first > len(times):
        return read(times)
    table = read((pl.int_range(first, last + 1, eager=True) * step).cast(times.dtype))
    return table.gather(quarters - first).alias(times.name)
