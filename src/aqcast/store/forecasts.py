"""The forecast tables. An issued forecast is never changed; a hindcast is replaced when made again."""

from collections.abc import Mapping
from datetime import UTC, date, datetime

import polars as pl

from aqcast.store.database import Database, Span


def issue(database: Database, issue_date: date, model_version: str, tables: Mapping[str, pl.DataFrame]) -> bool:
    """Store `tables` as the date's latest issue, unless it already says the same. True if it is new."""
    if all(_is_latest(database, issue_date, name, rows) for name, rows in tables.items()):
        return False
    issue_id = database.last_id("issues", "issue_id") + 1
    entry = {
        "issue_id": issue_id,
        "issue_date": issue_date,
        "issued_at": datetime.now(UTC),
        "model_version": model_version,
        "last_load_id": database.last_id("loads", "load_id"),
    }
    database.insert("issues", pl.DataFrame([entry]))
    for name, rows in tables.items():
        database.insert(f"issued_{name}", rows.with_columns(issue_id=issue_id))
    return True


def _is_latest(database: Database, issue_date: date, name: str, rows: pl.DataFrame) -> bool:
    stored = database.select(name, Span(None, issue_date, issue_date), by="issue_date").select(rows.columns)
    return stored.sort(pl.all()).equals(rows.cast(stored.schema).sort(pl.all()))
