"""The tables that users can export, each in the order of its key."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from aqcast.errors import NoDataError, SettingsError
from aqcast.home import Home
from aqcast.store.amendments import AMENDABLE, final_rows
from aqcast.store.database import Database, Span, open_database


class Exported(NamedTuple):
    dated_by: str
    order: tuple[str, ...]


_FORECAST = Exported("issue_date", ("issue_date", "target_date"))
TABLES = {
    "forecasts": _FORECAST,
    "hindcasts": _FORECAST,
    "city_forecasts": _FORECAST,
    "city_hindcasts": _FORECAST,
    "machine_forecasts": _FORECAST,
    "city_machine_forecasts": _FORECAST,
    "amendments": Exported("issue_date", ("amendment_id",)),
    "hourly_forecasts": Exported("issue_date", ("issue_date", "time")),
    "contributions": Exported("issue_date", ("issue_date", "target_date", "pollutant", "factor")),
    "bayes_scores": Exported("last_date", ("test", "period", "method")),
    "bayes_nodes": Exported("last_date", ("period", "node")),
    "bayes_diagnosis": Exported("last_date", ("period", "level", "pollutant")),
    "bayes_forecasts": Exported("target_date", ("target_date",)),
    "daily": Exported("date", ("date",)),
    "city_daily": Exported("date", ("date",)),
    "hourly": Exported("time", ("time",)),
    "weather_types": Exported("last_date", ("type",)),
    "weather_classes": Exported("last_date", ("variable", "class")),
    "weather_trials": Exported("last_date", ("variable", "k")),
    "drivers": Exported("last_date", ("source", "against", "variable")),
    "flags": Exported("date", ("kind", "run_date", "date", "time", "variable")),
    "overrides": Exported("date", ("override_id", "date", "time")),
    "sensor_readings": Exported("time", ("time", "channel")),
    "calibrated_hours": Exported("time", ("time", "pollutant")),
    "calibration": Exported("scored_from", ("pollutant", "fit", "method")),
    "revisions": Exported("coalesce(run_date, date, time::DATE)", ("load_id", "run_date", "date", "time", "variable")),
}
# Each of the centres' forms, with the table that fills it.
FORMS = {
    "forecast_form": "forecasts",
    "city_forecast_form": "city_forecasts",
    "daily_form": "daily",
    "city_daily_form": "city_daily",
}
# Computed when asked for, by `store.scores`.
SCORES = "scores"
STATIONS_PER_PART = 100
_LONGEST = ("hourly", "hourly_forecasts", "contributions")


def read_table(database: Database, name: str, span: Span, method: str) -> pl.DataFrame:
    if name not in TABLES:
        raise SettingsError(f"no table called {name!r}; choose from {', '.join([*TABLES, *FORMS, SCORES])}")
    if name == "amendments":
        return _amendments(database, span)
    place = "city" if name.startswith("city_") else "station"
    require_known(database, place, span)
    if name in AMENDABLE:
        return final_rows(database, span, AMENDABLE[name])
    equal = {"forecaster": method} if name.endswith("hindcasts") else {}
    rows = database.select(name, span, TABLES[name].dated_by, **equal)
    return rows.sort(place, *TABLES[name].order).select(place, pl.exclude(place, "forecaster"))


def read_in_parts(home: Home, name: str, span: Span, method: str) -> Iterator[pl.DataFrame]:
    """The longest tables come a few stations at a time, which keeps memory low and lets a run in between."""
    spans = [span]
    if name in _LONGEST:
        with open_database(home) as database:
            require_known(database, "station", span)
            stations = sorted(set(span.stations or database.select("coverage")["station"]))
        starts = range(0, len(stations), STATIONS_PER_PART)
        spans = [replace(span, stations=stations[start : start + STATIONS_PER_PART]) for start in starts] or spans
    for part in spans:
        with open_database(home) as database:
            rows = read_table(database, name, part, method)
        yield rows


def _amendments(database: Database, span: Span) -> pl.DataFrame:
    """Stations and cities share this table, so the span's names may be either."""
    rows = database.select("amendments", Span(None, span.first, span.last), "issue_date")
    return rows.filter(span.has("name")).sort(TABLES["amendments"].order)


def require_known(database: Database, place: str, span: Span) -> None:
    known = database.select("stations")["city"] if place == "city" else database.select("coverage")["station"]
    if unknown := set(span.stations or ()) - set(known):
        some = ", ".join(known.drop_nulls().unique().sort().head(10))
        raise NoDataError(f"no {place} called {', '.join(sorted(unknown))}; the home has {some or 'none'}")
