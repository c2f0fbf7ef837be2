"""Finds the weather type of a model run's days. The bulletin uses this, so it imports no scikit-learn."""

from collections.abc import Sequence

import polars as pl

from aqcast.air.daily import HOURS_FOR_A_DAY
from aqcast.studies.weather_hours import DIRECTION, LEAST_HOURS, with_direction


def run_correction(paired: pl.DataFrame) -> tuple[float | None, float | None]:
    """The slope and offset that give column `run` the mean and spread of column `measured`.

    A regression would shrink the run towards the mean, and the outer types would seldom be named.
    """
    paired, measured, run = paired.drop_nulls(), pl.col("measured"), pl.col("run")
    if len(paired) < LEAST_HOURS or paired["run"].n_unique() < 2:
        return None, None
    slope = measured.std() / run.std()
    return paired.select(slope=slope, offset=measured.mean() - slope * run.mean()).row(0)


def types_of_run(run: pl.DataFrame, types: pl.DataFrame, scales: pl.DataFrame) -> pl.DataFrame:
    """Each station's and date's `type`, from one run's hours and a study's tables.

    An hour takes the nearest centre on the variables whose bias is known. It needs them all, and more than a direction.
    """
    scales = scales.drop_nulls("run_slope").filter((~pl.col("variable").is_in(DIRECTION)).any().over("station"))
    names: Sequence[str] = scales["variable"].unique().sort().to_list()
    if not names:
        return pl.DataFrame(schema={"station": pl.String, "date": pl.Date, "type": pl.Int32})
    centres = types.unpivot(names, index=["station", "type"], value_name="centre")
    gap = (pl.col("value") * pl.col("run_slope") + pl.col("run_offset") - pl.col("centre")) / pl.col("scale")
    hours = (
        with_direction(run)
        .unpivot(names, index=["station", "time"])
        .join(scales, on=["station", "variable"])
        .join(centres, on=["station", "variable"])
        .group_by("station", "time", "type")
        .agg(distance=(gap**2).sum(), missing=gap.null_count())
        .filter(missing=0)
        .group_by("station", "time")
        .agg(pl.col("type").sort_by("distance", "type").first())
    )
    return types_of_days(hours)


def types_of_days(hours: pl.DataFrame) -> pl.DataFrame:
    """A day's type is the one that most of its hours have; the lower number breaks a tie."""
    days = hours.group_by("station", date=pl.col("time").dt.date()).agg(pl.col("type").mode().min(), pl.len())
    return days.filter(pl.col("len") >= HOURS_FOR_A_DAY).drop("len").sort("station", "date")
