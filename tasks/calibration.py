"""Assesses sensors against their references, stores the scores and writes each one's page."""

import logging
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

import polars as pl

from aqcast.air.frames import READINGS, SENSOR_READINGS, Kind, sensors_in
from aqcast.errors import NoDataError, SettingsError
from aqcast.home import Home
from aqcast.report.calibration import calibration_page
from aqcast.sources.deliveries import read_deliveries, read_sensor_file
from aqcast.sources.files import read_bytes
from aqcast.sources.simulation import PREFIX
from aqcast.store import sensors
from aqcast.store.database import EVERYTHING, Span, open_database
from aqcast.store.files import replacing
from aqcast.studies.sensors.assessment import Assessment, assess
from aqcast.studies.sensors.hours import reference_values, weighted_hours
from aqcast.tasks.reading import context_for
from aqcast.tasks.sensors import read_pair
from aqcast.tasks.steps import say, step


@dataclass(frozen=True)
class Calibration:
    station: str
    reference: str
    assessment: Assessment


@step(name="Find the sensors")
def find_sensors(home: Home, stations: list[str] | None, refit: bool) -> pl.DataFrame:
    listed = pl.DataFrame()
    if home.database.exists():
        with open_database(home) as database:
            listed = sensors_in(database.select("stations")).sort("station")
    if listed.is_empty():
        raise NoDataError(
            f"{home.path} has no sensors: load a station list with a `reference` column, "
            "or give --sensor-file and --reference-file"
        )
    if unknown := set(stations or ()) - set(listed["station"]):
        some = ", ".join(listed["station"].head(10))
        raise NoDataError(f"no sensor called {', '.join(sorted(unknown))}; the home has {some}")
    if refit:
        with open_database(home) as database:
            sensors.mark_every_day(database, Span(stations or None))
    return listed.filter(Span(stations or None).has())


@step(name="Assess the sensors")
def assess_sensors(home: Home, listed: pl.DataFrame, score_from: date | None) -> list[Calibration]:
    """One with too little data is passed over, unless all are."""
    found, causes = [], []
    for station, reference in listed.iter_rows():
        with open_database(home) as database:
            sensor, values = read_pair(database, station, reference, EVERYTHING)
            nightly = database.select("calibrated_hours", Span([station])).drop("station")
        try:
            if sensor.is_empty():
                raise NoDataError("the sensor has no readings")
            found.append(Calibration(station, reference, assess(sensor, values, score_from, nightly)))
        except NoDataError as error:
            causes.append(f"{station} against {reference}: {error}")
    if not found:
        raise NoDataError("\n".join(causes))
    for cause in causes:
        say(cause, logging.WARNING)
    return found


@step(name="Assess the files")
def assess_files(home: Home, sensor_file: Path, reference_file: Path, score_from: date | None) -> Calibration:
    """The files are not loaded. The result is stored under the sensor file's name."""
    station = sensor_file.name
    sensor = weighted_hours(_one_station(home, sensor_file, SENSOR_READINGS))
    values = reference_values(_one_station(home, reference_file, READINGS))
    try:
        assessment = assess(sensor, values, score_from)
    except NoDataError as error:
        raise NoDataError(f"{sensor_file} against {reference_file}: {error}") from None
    with open_database(home, create=True) as database:
        if len(database.select("coverage", Span([station]))):
            raise SettingsError(f"{sensor_file}: a station of this home has the same name; rename the file")
        hours = assessment.scored.drop("reference").with_columns(station=pl.lit(station))
        database.replace("calibrated_hours", hours, Span([station]))
    return Calibration(station, reference_file.name, assessment)


@step(name="Store the scores and write the pages")
def report_calibrations(home: Home, calibrations: list[Calibration], language: str | None) -> list[Path]:
    pages = []
    for one in calibrations:
        labels = {"station": one.station, "reference": one.reference, "scored_from": one.assessment.split.date()}
        scores = one.assessment.scores.with_columns(**{name: pl.lit(value) for name, value in labels.items()})
        with open_database(home) as database:
            database.replace("calibration", scores, Span([one.station]))
        spoken = language or home.settings.report.language
        page = calibration_page(one.assessment, one.station, one.reference, spoken, one.station.startswith(PREFIX))
        pages.append(home.calibration_page(one.station))
        with replacing(pages[-1]) as draft:
            draft.write_text(page, encoding="utf-8")
    return pages


def _one_station(home: Home, path: Path, kind: Kind) -> pl.DataFrame:
    read = read_sensor_file if kind is SENSOR_READINGS else read_deliveries
    context = context_for(home, path, path.name)
    deliveries = read(path, read_bytes(path), replace(context, stations=context.stations.clear()))
    frames = [delivery.frame for delivery in deliveries if delivery.kind is kind and len(delivery.frame)]
    if not frames:
        raise NoDataError(f"{path}: it holds no readings by the hour or minute")
    rows = pl.concat(frames)
    if rows["station"].n_unique() > 1:
        raise SettingsError(f"{path}: it holds several stations; load it with a list that names the references")
    return rows
