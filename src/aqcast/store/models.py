"""Stores a trained model, and the verdict on its candidate. `registry` says which model serves."""

import gzip
from datetime import UTC, date, datetime

import polars as pl

from aqcast.forecast.gate import Verdict
from aqcast.forecast.model import Model
from aqcast.home import Home
from aqcast.store.database import Database
from aqcast.store.files import replacing
from aqcast.store.registry import model_file, recipe


def save_model(database: Database, home: Home, model: Model) -> None:
    with replacing(model_file(home, model.version)) as draft:
        draft.write_bytes(gzip.compress(model.text.encode(), compresslevel=3, mtime=0))
    entry = {
        "train_date": model.train_date,
        "trained_at": datetime.now(UTC),
        "recipe": recipe(home),
        "cases": model.cases,
        "last_load_id": database.last_id("loads", "load_id"),
        "pruned": False,
    }
    database.replace("models", pl.DataFrame([entry]), model_version=model.version)


def save_verdict(database: Database, train_date: date, verdict: Verdict, version: str | None) -> None:
    entry = {"outcome": verdict.outcome, "reason": verdict.reason, "model_version": version}
    rows = pl.DataFrame([entry], schema_overrides={"model_version": pl.String})
    database.replace("verdicts", rows, train_date=train_date)
    database.replace("verdict_figures", verdict.figures, train_date=train_date)
