"""Sensors' raw and calibrated readings, and which of their days are still to be calibrated."""

from datetime import date

import polars as pl

from aqcast.air.frames import READINGS, SENSOR_READINGS, joined_names, sensors_in
from aqcast.air.variables import POLLUTANTS
from aqcast.store import inputs
from aqcast.store.database import Database, Span


def take_on_new_sensors(database: Database, sensors: pl.DataFrame) -> None:
    """Marks every day of those that are new or have another reference. What they had loaded as stations is raw."""
    new = sensors.join(database.select("calibrated_against"), on=sensors.columns, how="anti")
    if new.is_empty():
        return
    span = Span(new["station"].to_list())
    loaded = (
        database.select(READINGS.name, span)
        .join(database.select("calibrated_hours", span), on=READINGS.keys, how="anti")
        .unpivot(index=READINGS.keys, variable_name="channel")
        .drop_nulls("value")
        .join(database.select(SENSOR_READINGS.name, span), on=SENSOR_READINGS.keys, how="anti")
    )
    database.insert(SENSOR_READINGS.name, loaded)
    inputs.record_dates(database, SENSOR_READINGS, loaded)
    mark_every_day(database, span)
    database.replace("calibrated_against", new, span)


def mark_every_day(database: Database, span: Span) -> None:
    database.insert("stale", database.select("coverage", span, kind=SENSOR_READINGS.name))


def marks(database: Database, station: str) -> pl.DataFrame:
    return database.select("stale", Span([station]), kind=SENSOR_READINGS.name)


def waiting(database: Database) -> pl.DataFrame:
    """The sensors with days to calibrate, and their references."""
    sensors = sensors_in(database.select("stations"))
    if sensors.is_empty():
        return sensors
    take_on_new_sensors(database, sensors)
    return sensors.join(database.select("stale", kind=SENSOR_READINGS.name), on="station", how="semi").sort("station")


def save_calibrated(database: Database, station: str, first: date, sensor: pl.DataFrame, hours: pl.DataFrame) -> None:
    """From `first` on, the station's readings become the chosen values, beside the sensor's own weather."""
    span, named = Span([station], first), pl.lit(station).alias("station")
    database.replace("calibrated_hours", hours.with_columns(named), span, by="time")
    weather = sensor.filter(pl.col("time").dt.date() >= first).drop(POLLUTANTS, strict=False)
    rows = weather.join(hours.pivot("pollutant", index="time", values="value"), on="time", how="left")
    readings = READINGS.conform(rows.with_columns(named), database.zone)
    database.replace(READINGS.name, readings, span, by="time")
    inputs.record_dates(database, READINGS, readings)


def with_calibrated(database: Database, span: Span, rows: pl.DataFrame, key: str) -> pl.DataFrame:
    """Hours (`key` is time) or days (date), with the names of the pollutants whose values are calibrated."""
    hours = database.select("calibrated_hours", span, by="time").filter(pl.col("method") != "uncalibrated")
    if hours.is_empty():
        return rows
    found = hours.with_columns(date=pl.col("time").dt.date()).group_by("station", key)
    found_by_name = found.agg((pl.col("pollutant") == name).any().alias(name) for name in POLLUTANTS)
    names = joined_names({name: pl.col(name) for name in POLLUTANTS})
    marked = found_by_name.select("station", key, calibrated=names)
    return rows.join(marked, on=["station", key], how="left", maintain_order="left")
