"""Hourly frames: a row for every hour, and values without the flagged ones."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from aqcast.air.variables import POLLUTANTS, VARIABLES

HOUR = pl.duration(hours=1)
MICROSECONDS_PER_HOUR = 3_600_000_000


def every_hour(hours: pl.DataFrame, by: Sequence[str] = ("station",)) -> pl.DataFrame:
    """Each series from its first day's midnight to its last day's end, in order, gaps as empty rows."""
    hours = hours.select(*by, pl.col("time").dt.cast_time_unit("us"), pl.exclude(*by, "time"))
    if hours["time"].has_nulls():
        hours = hours.drop_nulls("time")
    if hours.is_empty():
        return hours
    # Rows are placed by arithmetic, which is several times quicker than a join on names and times.
    starts = starts_of_series(hours, by).arg_true().to_numpy().astype(np.intp)
    (names, numbers), sizes = _numbered(hours.select(by)[starts]), np.diff(starts, append=len(hours))
    times, dtype = hours["time"].to_physical().to_numpy(), hours.schema["time"]
    first, last = np.full(len(names), np.iinfo(np.int64).max), np.full(len(names), np.iinfo(np.int64).min)
    np.minimum.at(first, numbers, np.minimum.reduceat(times, starts))
    np.maximum.at(last, numbers, np.maximum.reduceat(times, starts))
    start, end = _end_of_day(first, dtype, -1), _end_of_day(last, dtype, 1)
    lengths = (end - start) // MICROSECONDS_PER_HOUR + 1
    origin = start - (lengths.cumsum() - lengths) * MICROSECONDS_PER_HOUR
    grid = np.arange(0, lengths.sum() * MICROSECONDS_PER_HOUR, MICROSECONDS_PER_HOUR)
    grid += np.repeat(origin, lengths)
    if np.array_equal(numbers, np.arange(len(names))) and np.array_equal(sizes, lengths) and (grid == times).all():
        return hours

    places = (times - np.repeat(origin[numbers], sizes)) // MICROSECONDS_PER_HOUR
    rows, on_the_hour = np.full(len(grid), -1, np.int32), np.flatnonzero(grid[places] == times)
    rows[places[on_the_hour]] = on_the_hour
    if (rows >= 0).sum() < len(on_the_hour):
        raise ValueError(f"each {', '.join(by)}, time may appear only once")
    labels = names[np.repeat(np.arange(len(names), dtype=np.uint32), lengths)]
    values = hours.select(pl.exclude(*by, "time").gather(row_numbers(rows)))
    return pl.DataFrame([*labels, pl.Series("time", grid).cast(dtype), *values])


def row_numbers(rows: np.ndarray) -> pl.Series:
    """For `gather`, which gives an empty row for each negative number."""
    return pl.Series(rows).cast(pl.UInt32, strict=False)


def starts_of_series(rows: pl.DataFrame, by: Sequence[str]) -> pl.Series:
    """True where a row's keys differ from those of the row before."""
    differs = (pl.col(key).ne_missing(pl.col(key).shift()) for key in by)
    return rows.select(pl.any_horizontal(*differs, ~pl.repeat(True, pl.len()).shift(fill_value=False))).to_series()


def _numbered(keys: pl.DataFrame) -> tuple[pl.DataFrame, np.ndarray]:
    """The distinct keys in order, and each row's place among them."""
    names = keys.unique().sort(keys.columns)
    numbered = keys.join(names.with_row_index("_number"), on=keys.columns, maintain_order="left", nulls_equal=True)
    return names, numbered["_number"].to_numpy()


def _end_of_day(times: np.ndarray, dtype: pl.DataType, direction: int) -> np.ndarray:
    """Each time's first (-1) or last (1) hour of its day. Stepping works also where the clocks skip midnight."""
    distinct, places = np.unique(times, return_inverse=True)
    steps = distinct[:, None] + direction * np.arange(26) * MICROSECONDS_PER_HOUR
    dates = pl.Series(steps.ravel()).cast(dtype).dt.date().to_physical().to_numpy().reshape(steps.shape)
    return (distinct + direction * ((dates == dates[:, :1]).sum(axis=1) - 1) * MICROSECONDS_PER_HOUR)[places]


def valid_values(frame: pl.DataFrame, flags: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """Blank the flagged values. What is left below zero is instrument noise, and becomes zero."""
    flags = flags.select(*keys, "variable")
    flagged_rows = frame.lazy().select(keys).with_row_index("row").join(flags.lazy(), on=list(keys)).collect()
    # A mask shares the values with `frame`, and a clip copies them.
    frame = frame.with_columns(
        pl.when(pl.repeat(True, len(frame), eager=True).scatter(rows["row"].unique(), False)).then(variable)
        for (variable,), rows in flagged_rows.group_by("variable")
        if variable in frame.columns
    )
    noisy = [name for name in POLLUTANTS if name in frame.columns and (frame[name] < 0).any()]
    return frame.with_columns(pl.col(noisy).clip(lower_bound=0))


def variables_in(frame: pl.DataFrame) -> list[str]:
    return [name for name in VARIABLES if name in frame.columns]
