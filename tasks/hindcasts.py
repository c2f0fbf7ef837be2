"""Replays the daily run over past dates, retraining as it goes."""

from collections.abc import Collection
from datetime import date, timedelta

import polars as pl

from aqcast.forecast.features import build_cases
from aqcast.forecast.history import History
from aqcast.forecast.model import train_model
from aqcast.forecast.outlook import city_outlook, station_outlook
from aqcast.forecast.prediction import predict
from aqcast.forecast.rivals import OWN_METHOD, READ_HOURS, load_rival
from aqcast.forecast.rivals.interface import Evidence
from aqcast.forecast.rivals.replay import replay_rival
from aqcast.forecast.snapshots import KEYS
from aqcast.home import Home
from aqcast.settings import Settings
from aqcast.store.database import Span, open_database
from aqcast.store.tables import require_known
from aqcast.tasks.forecasting import no_data_for
from aqcast.tasks.history import read_history, read_hours
from aqcast.tasks.steps import say, step


def windows(first: date, last: date, every: int) -> dict[date, list[date]]:
    """The issue dates that each retraining day serves. Those days are fixed in the calendar (Mondays, for 7)."""
    served: dict[date, list[date]] = {}
    for day in pl.date_range(first, last, eager=True):
        served.setdefault(day - timedelta(days=(day.toordinal() - 1) % every), []).append(day)
    return served


@step(name="Check the request")
def check_request(home: Home, method: str, span: Span) -> None:
    """Fails on an unknown method or station, or a missing library, before anything is recomputed."""
    if method != OWN_METHOD:
        load_rival(method)
    with open_database(home) as database:
        require_known(database, "station", span)


@step(name="Write hindcasts")
def write_hindcasts(
    home: Home, first: date, last: date, retrain_every: int, method: str, stations: Collection[str] | None
) -> int:
    served = windows(first, last, retrain_every)
    since = min(served) - timedelta(days=home.settings.forecast.training_days)
    # Every station is read whichever are asked for, since they share models and lend each other features.
    history: History = read_history(home, since, last)
    evidence = Evidence(history, read_hours(home, since, last) if method in READ_HOURS else None, since, last)
    asked_for = Span(stations).has()
    every_key = {day: pl.concat(history.to_forecast(issue) for issue in dates) for day, dates in served.items()}
    wanted = {day: keys for day, keys in every_key.items() if len(keys.filter(asked_for))}
    if not wanted:
        raise no_data_for(home, f"{first} to {last}" + (f" at {', '.join(stations)}" if stations else ""))
    with open_database(home) as database:
        listed = database.select("stations")

    rows = 0
    for number, (day, keys) in enumerate(wanted.items(), start=1):
        if method == OWN_METHOD:
            tables = lightgbm_hindcasts(history, day, keys, listed, home.settings)
        else:
            tables = rival_hindcasts(method, evidence, day, keys.filter(asked_for), home.settings)
        if stations:
            tables = {"hindcasts": tables["hindcasts"].filter(asked_for)}
        span = Span(stations, served[day][0], served[day][-1])
        with open_database(home) as database:
            for name, table in tables.items():
                database.replace(name, table, span, by="issue_date", forecaster=method)
        rows += len(tables["hindcasts"])
        say(f"[{number}/{len(wanted)}] Hindcasts for {span.first} to {span.last}")
    return rows


def lightgbm_hindcasts(
    history: History, train_date: date, keys: pl.DataFrame, stations: pl.DataFrame, settings: Settings
) -> dict[str, pl.DataFrame]:
    """One window's rows, by table. It touches no home, so any worker can run it."""
    to_learn, rules = history.to_learn_from(train_date, settings.forecast.training_days), settings.aqi_rules
    cases = build_cases(history, pl.concat([to_learn, keys]), settings.forecast.last_lead_day)
    past, ahead = (cases.join(part, on=KEYS, how="semi", maintain_order="left") for part in (to_learn, keys))
    ensemble = predict(train_model(past, train_date), ahead, rules)
    table = station_outlook(ensemble, rules)
    return {"hindcasts": table, "city_hindcasts": city_outlook(ensemble, table, stations, rules)}


def rival_hindcasts(
    method: str, evidence: Evidence, train_date: date, keys: pl.DataFrame, settings: Settings
) -> dict[str, pl.DataFrame]:
    table = replay_rival(
        method,
        evidence,
        train_date,
        keys,
        training_days=settings.forecast.training_days,
        last_lead_day=settings.forecast.last_lead_day,
        rules=settings.aqi_rules,
    )
    return {"hindcasts": table}
