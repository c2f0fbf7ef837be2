"""Fits one corrector, or replays one window of a backfill."""

import json
from datetime import date

import polars as pl

from aqcast.forecast.corrector import fit_corrector
from aqcast.forecast.history import History
from aqcast.forecast.model import train_model
from aqcast.forecast.outlook import city_outlook, station_outlook
from aqcast.forecast.prediction import predict
from aqcast.forecast.rivals.interface import Evidence, Hours
from aqcast.forecast.rivals.replay import replay_rival
from aqcast.settings import Settings
from aqcast.store.exchange import Tables


def fit_one(pollutant: str, with_run: bool, cases: pl.DataFrame) -> Tables:
    corrector, errors = fit_corrector(cases, pollutant, with_run)
    saved = json.dumps(corrector.to_json())
    return {"corrector": pl.DataFrame({"json": [saved]}), "errors": pl.DataFrame({"error": errors})}


def lightgbm_hindcasts(
    settings: Settings, train_date: date, past: pl.DataFrame, ahead: pl.DataFrame, stations: pl.DataFrame
) -> Tables:
    rules = settings.aqi_rules
    ensemble = predict(train_model(past, train_date), ahead, rules)
    table = station_outlook(ensemble, rules)
    return {"hindcasts": table, "city_hindcasts": city_outlook(ensemble, table, stations, rules)}


def rival_hindcasts(
    settings: Settings,
    method: str,
    train_date: date,
    keys: pl.DataFrame,
    snapshots: pl.DataFrame,
    run_days: pl.DataFrame,
    neighbours: pl.DataFrame,
    **hours: pl.DataFrame,
) -> Tables:
    history = History(snapshots, run_days, neighbours, settings.standard)
    table = replay_rival(
        method,
        Evidence(history, Hours(**hours) if hours else None, date.min, date.max),
        train_date,
        keys,
        training_days=settings.forecast.training_days,
        last_lead_day=settings.forecast.last_lead_day,
        rules=settings.aqi_rules,
    )
    return {"hindcasts": table}
