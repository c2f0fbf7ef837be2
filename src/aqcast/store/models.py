"""The trained models: a file each, listed in the database."""

import gzip
import zlib
from datetime import UTC, date, datetime
from pathlib import Path

import polars as pl

from aqcast.errors import StoreError
from aqcast.forecast.model import FEATURE_VERSION, Model, version_of
from aqcast.home import Home
from aqcast.store.database import Database, Span
from aqcast.store.files import replacing


def save_model(database: Database, home: Home, model: Model) -> None:
    with replacing(_file(home, model.version)) as draft:
        draft.write_bytes(gzip.compress(model.text.encode(), compresslevel=3, mtime=0))
    entry = {
        "train_date": model.train_date,
        "trained_at": datetime.now(UTC),
        "recipe": _recipe(home),
        "cases": model.cases,
        "last_load_id": database.last_id("loads", "load_id"),
    }
    database.replace("models", pl.DataFrame([entry]), model_version=model.version)


def model_for(database: Database, home: Home, issue_date: date) -> Model | None:
    """The newest model that saw nothing after `issue_date`'s cutoff."""
    usable = database.select("models", Span(last=issue_date), by="train_date", recipe=_recipe(home))
    if usable.is_empty():
        return None
    newest = usable.sort("train_date", "trained_at").row(-1, named=True)
    return load_model(home, newest["model_version"], newest["train_date"])


def load_model(home: Home, version: str, train_date: date) -> Model:
    path = _file(home, version)
    try:
        text = gzip.decompress(path.read_bytes()).decode()
    except (OSError, EOFError, zlib.error, UnicodeDecodeError) as error:
        raise StoreError(f"{path}: the model file cannot be read ({error})") from None
    if version_of(train_date, text) != version:
        raise StoreError(f"{path}: the model file is not the one that was trained")
    return Model.from_text(text)


def _file(home: Home, version: str) -> Path:
    return home.models / f"{version}.json.gz"


def _recipe(home: Home) -> str:
    """What a model's features depend on. A model made to another recipe cannot be used."""
    return f"features {FEATURE_VERSION}, cutoff {home.settings.forecast.cutoff_hour:02}:00 {home.settings.timezone}"
