"""Replays the daily run over past dates, retraining as it goes."""

from datetime import date

import polars as pl

from aqcast.forecast.features import build_cases
from aqcast.forecast.history import History
from aqcast.forecast.model import train_model
from aqcast.forecast.outlook import city_outlook, station_outlook
from aqcast.forecast.prediction import predict
from aqcast.forecast.rivals import OWN_METHOD, load_rival
from aqcast.forecast.rivals.interface import Evidence
from aqcast.forecast.rivals.replay import replay_rival
from aqcast.forecast.snapshots import KEYS
from aqcast.home import Home
from aqcast.settings import Settings
from aqcast.store import hindcasts
from aqcast.store.database import Span, open_database
from aqcast.store.locking import give_way
from aqcast.store.tables import require_known
from aqcast.tasks.backfill_plan import Plan, Window
from aqcast.tasks.progress import Progress
from aqcast.tasks.steps import step


@step(name="Check the request")
def check_request(home: Home, method: str, span: Span) -> None:
    """Fails on an unknown method or station, or a missing library, before anything is recomputed."""
    if method != OWN_METHOD:
        load_rival(method)
    with open_database(home) as database:
        require_known(database, "station", span)


@step(name="Write hindcasts")
def write_hindcasts(home: Home, plan: Plan) -> int:
    """Stores each window as it is done, and returns how many hindcasts the range then holds."""
    progress = Progress("Hindcasts", len(plan.windows))
    for window in plan.windows:
        dates = f"{window.span.first} to {window.span.last}"
        if window.action == "skip":
            progress.advance(f"Skipped {dates}: its hindcasts are current")
            continue
        give_way(home.locks)
        tables = _window_tables(plan, window, home.settings)
        give_way(home.locks)
        with open_database(home) as database:
            hindcasts.store(database, plan.method, window.span, window.digests, tables)
        progress.advance(f"Hindcasts for {dates}")
    with open_database(home) as database:
        return int(hindcasts.counts_by_date(database, plan.method, plan.span)["hindcasts"].sum())


def _window_tables(plan: Plan, window: Window, settings: Settings) -> dict[str, pl.DataFrame]:
    asked_for = window.span.has()
    if plan.method != OWN_METHOD:
        return rival_hindcasts(plan.method, plan.evidence, window.train_date, window.keys.filter(asked_for), settings)
    tables = lightgbm_hindcasts(plan.evidence.history, window.train_date, window.keys, plan.stations, settings)
    return {"hindcasts": tables["hindcasts"].filter(asked_for)} if window.span.stations else tables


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
