"""From a batch of readings and their flags to its hours, days and snapshots."""

from datetime import date, timedelta

import polars as pl

from aqcast.air import daily_values, fill_gaps, valid_values, with_published
from aqcast.air.aqi import SECOND_PERIODS
from aqcast.air.arithmetic import exact_rolling_mean
from aqcast.air.daily import HOURS_FOR_A_DAY, by_day, numbered_days
from aqcast.air.frames import READINGS
from aqcast.air.hours import every_hour
from aqcast.forecast.snapshots import take_snapshots
from aqcast.settings import Settings
from aqcast.store.exchange import Tables

# A fill, and the 24-hour SO2 mean, read this far outside the day.
CONTEXT = timedelta(days=2)


def derive_values(
    settings: Settings, first: date, last: date, readings: pl.DataFrame, flags: pl.DataFrame, published: pl.DataFrame
) -> Tables:
    """The inputs reach CONTEXT beyond the dates. The snapshots go a day further, to the one that holds `last`."""
    wanted, standard = pl.col("date").is_between(first, last), settings.standard
    readings = every_hour(readings.with_columns(received=True))
    grid = valid_values(readings, flags, READINGS.keys)
    is_kept = (pl.col("received").any().over("_day") & wanted).alias("kept")
    kept = numbered_days(grid.select("station", "time", "received"), ["station"]).with_columns(is_kept)
    grid = grid.drop("received")

    so2_24h = exact_rolling_mean(pl.col("so2"), 24, HOURS_FOR_A_DAY).over("station")
    index = settings.aqi_rules.hourly(grid.with_columns(so2_24h=so2_24h))
    hours = fill_gaps(grid, settings.gaps.method, settings.gaps.max_hours).hstack(
        index.select("aqi", "level", "primary_pollutants", "standard")
    )
    measured = daily_values(grid, standard=standard).filter(by_day(kept, [], {"kept": pl.first("kept")})["kept"])
    days = settings.aqi_rules.daily(with_published(measured, published.filter(wanted), standard))
    snapshots = take_snapshots(readings, flags, published, settings.forecast.cutoff_hour, standard)
    return {
        "hourly": hours.filter(kept["kept"]),
        "daily": days.drop(SECOND_PERIODS, strict=False),
        "snapshots": snapshots.filter(pl.col("issue_date").is_between(first, last + timedelta(days=1))),
    }
