"""Brings the hourly, daily and city tables up to date with the readings and their flags."""

from dataclasses import replace
from datetime import timedelta

import polars as pl

from aqcast.air import daily_values, fill_gaps, valid_values, with_published
from aqcast.air.aqi import SECOND_PERIODS
from aqcast.air.arithmetic import exact_rolling_mean
from aqcast.air.daily import HOURS_FOR_A_DAY
from aqcast.air.frames import DAILY_READINGS, READINGS, Kind
from aqcast.air.hours import every_hour
from aqcast.home import Home
from aqcast.report.tables import count
from aqcast.settings import Settings
from aqcast.store import staleness
from aqcast.store.database import Database, Span, open_database
from aqcast.store.inputs import select_inputs
from aqcast.store.sensors import with_calibrated
from aqcast.tasks.steps import say, step

# A fill, and the 24-hour SO2 mean, read this far outside the day.
_CONTEXT = timedelta(days=2)


@step(name="Compute daily values and the AQI")
def compute_daily_values(home: Home) -> None:
    with open_database(home) as database:
        batches = staleness.stale_batches(database, staleness.DAILY_VALUES)
    for number, span in enumerate(batches, start=1):
        with open_database(home) as database:
            days = update_daily_values(database, home.settings, span)
            staleness.clear(database, staleness.DAILY_VALUES, span)
        say(
            f"[{number}/{len(batches)}] Computed {count(len(days), 'station-day')}, {days['aqi'].count():,} with an AQI"
        )


def update_daily_values(database: Database, settings: Settings, span: Span) -> pl.DataFrame:
    days = _update_stations(database, settings, span)
    _update_cities(database, settings, span)
    return days


def select_valid(database: Database, kind: Kind, span: Span) -> pl.DataFrame:
    flags = database.select("flags", span, by="run_date" if "run_date" in kind.keys else "date", kind=kind.name)
    return valid_values(select_inputs(database, kind, span), flags, kind.keys)


def _update_stations(database: Database, settings: Settings, span: Span) -> pl.DataFrame:
    valid = select_valid(database, READINGS, span.widened(_CONTEXT, _CONTEXT))
    day = pl.col("time").dt.date().alias("date")
    received = valid.select("station", day).unique().filter(pl.col("date").is_between(span.first, span.last))
    grid = every_hour(valid)

    so2_24h = exact_rolling_mean(pl.col("so2"), 24, HOURS_FOR_A_DAY).over("station")
    index = settings.aqi_rules.hourly(grid.with_columns(so2_24h=so2_24h))
    hours = fill_gaps(grid, settings.gaps.method, settings.gaps.max_hours).hstack(
        index.select("aqi", "level", "primary_pollutants", "standard")
    )
    hours = hours.with_columns(day).join(received, on=received.columns, how="semi", maintain_order="left")
    database.replace("hourly", with_calibrated(database, span, hours.drop("date"), "time"), span, by="time")

    measured = daily_values(grid, standard=settings.standard).join(received, on=received.columns, how="semi")
    published = select_valid(database, DAILY_READINGS, span)
    days = settings.aqi_rules.daily(with_published(measured, published, settings.standard))
    database.replace("daily", with_calibrated(database, span, days.drop(SECOND_PERIODS, strict=False), "date"), span)
    return days


def _update_cities(database: Database, settings: Settings, span: Span) -> None:
    listed = database.select("stations").drop_nulls("city")
    stations = listed.filter(span.has().any().over("city"))
    station_days = database.select("daily", replace(span, stations=stations["station"].to_list()))
    days = settings.aqi_rules.city_days(station_days, stations)
    database.replace("city_daily", days, replace(span, stations=stations["city"].unique().to_list()))
    gone = set(database.query("cities_with_values")["city"]) - set(listed["city"])
    database.delete("city_daily", Span(gone))
