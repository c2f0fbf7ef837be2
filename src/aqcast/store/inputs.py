"""Merges a file's rows into the input tables. A new value wins, and the one it replaces is kept."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from aqcast.air.frames import READINGS, SENSOR_READINGS, STATIONS, Kind, sensors_in
from aqcast.store import staleness
from aqcast.store.database import Database, Span


@dataclass(frozen=True)
class Merged:
    new_rows: int
    changed_rows: int
    revised_values: int


def is_loaded(database: Database, sha256: str) -> bool:
    return not database.select("loads", sha256=sha256).is_empty()


def dated_by(kind: Kind) -> str:
    return kind.keys[1]


def select_inputs(database: Database, kind: Kind, span: Span) -> pl.DataFrame:
    return database.select(kind.name, span, by=kind.keys[-1 if kind is STATIONS else 1])


def merge(database: Database, kind: Kind, rows: pl.DataFrame, path: Path, sha256: str) -> Merged:
    """An empty cell leaves a stored value alone, so a station's columns may arrive in separate files."""
    load_id = database.last_id("loads", "load_id") + 1
    load = {"load_id": load_id, "path": str(path), "sha256": sha256, "kind": kind.name, "rows_read": len(rows)}
    database.insert("loads", pl.DataFrame([load | {"loaded_at": datetime.now(UTC)}]))

    rows, repeated = _collapse(rows, kind)
    stored = select_inputs(database, kind, _span_of(rows, kind)).join(rows, on=kind.keys, how="semi")
    new = rows.join(stored, on=kind.keys, how="anti", maintain_order="left")
    merged, revised = _collapse(pl.concat([stored, rows.join(stored, on=kind.keys, how="semi")]), kind)
    changed = merged.join(stored, on=kind.columns, how="anti", nulls_equal=True)
    revisions = pl.concat([repeated, revised])
    if kind is SENSOR_READINGS:
        revisions = revisions.drop("variable").rename({"channel": "variable"})

    if len(changed):
        database.delete_keys(kind.name, changed.select(kind.keys))
    written = pl.concat([new, changed])
    database.insert(kind.name, written)
    database.insert("revisions", revisions.with_columns(kind=pl.lit(kind.name), load_id=load_id))
    if kind is not STATIONS:
        record_dates(database, kind, written)
    return Merged(len(new), len(changed), len(revisions))


def _collapse(rows: pl.DataFrame, kind: Kind) -> tuple[pl.DataFrame, pl.DataFrame]:
    """One row per key, holding each column's last value; and the values that this replaced."""
    is_repeated = rows.select(kind.keys).is_duplicated()
    repeated = rows.filter(is_repeated)
    latest = repeated.group_by(kind.keys, maintain_order=True).agg(pl.col(kind.values).drop_nulls().last())
    revisions = (
        repeated.cast(dict.fromkeys(kind.values, pl.String))
        .unpivot(index=kind.keys, value_name="new_value")
        .drop_nulls("new_value")
        .with_columns(old_value=pl.col("new_value").shift().over(*kind.keys, "variable"))
        .filter(pl.col("old_value") != pl.col("new_value"))
    )
    return (pl.concat([rows.filter(~is_repeated), latest]) if len(latest) else rows), revisions


def _span_of(rows: pl.DataFrame, kind: Kind) -> Span:
    stations = rows["station"].unique().to_list()
    if kind is STATIONS:
        return Span(stations)
    day = pl.col(dated_by(kind))
    return Span(stations, *rows.select(first=day.min().dt.date(), last=day.max().dt.date()).row(0))


def record_dates(database: Database, kind: Kind, written: pl.DataFrame) -> None:
    day = pl.col(dated_by(kind))
    dates = written.group_by("station").agg(first_date=day.min().dt.date(), last_date=day.max().dt.date())
    staleness.mark(database, kind.name, written.select("station", date=day.dt.date()))
    if kind is READINGS:
        # A sensor learns from its reference's earlier days.
        sensors = sensors_in(database.select("stations")).join(dates, left_on="reference", right_on="station")
        if len(sensors):
            next_day = pl.col("first_date").dt.offset_by("1d")
            staleness.mark(database, SENSOR_READINGS.name, sensors.select("station", date=next_day))
    coverage = pl.concat([database.select("coverage", kind=kind.name).drop("kind"), dates])
    widest = coverage.group_by("station").agg(pl.min("first_date"), pl.max("last_date"))
    database.replace("coverage", widest, kind=kind.name)
