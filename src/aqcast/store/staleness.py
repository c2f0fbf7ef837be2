"""Which derived rows are out of date, cut into batches that fit in memory."""

import hashlib
from collections.abc import Iterable
from datetime import timedelta
from importlib.metadata import version

import polars as pl

from aqcast.settings import Settings
from aqcast.store.database import Database, Span

DAILY_VALUES = "daily"
STATION_DAYS_PER_BATCH = 40_000
# Marks this close together are cheaper as one, since each is read with a month of context.
_NEAR = timedelta(days=32)


def mark_changed_setups(database: Database, settings: Settings, neighbours: pl.DataFrame) -> None:
    """Mark all dates of each station whose settings, neighbours or city are not those it was computed with."""
    coverage = database.select("coverage")
    rules = version("aqcast") + settings.model_dump_json(
        include={"timezone", "standard", "not_monitored", "checks", "gaps"}
    )
    listed = database.select("stations").sort("station")
    cities = listed.drop_nulls("city").select("station", "city", members=pl.col("station").str.join("\n").over("city"))
    nearby = neighbours.group_by("station", maintain_order=True).agg(pl.col("neighbour").str.join("\n"))
    setups = (
        coverage.select("station")
        .unique()
        .join(cities, on="station", how="left")
        .join(nearby, on="station", how="left")
    )
    digests = [hashlib.sha256(repr((rules, setup)).encode()).hexdigest()[:16] for setup in setups.iter_rows()]
    current = setups.select("station", digest=pl.Series(digests, dtype=pl.String))
    changed = current.join(database.select("derived_with"), on=["station", "digest"], how="anti")
    if len(changed):
        # A change of time zone moves hours across midnight.
        day = timedelta(days=1)
        dates = coverage.with_columns(pl.col("first_date") - day, pl.col("last_date") + day)
        database.insert("stale", dates.join(changed, on="station", how="semi"))
        database.replace("derived_with", current)


def mark(database: Database, kind: str, span: Span) -> None:
    """Mark what `span` holds of the inputs of this kind."""
    held = database.select("coverage", Span(span.stations), kind=kind)
    clipped = held.with_columns(
        pl.col("first_date").clip(lower_bound=span.first), pl.col("last_date").clip(upper_bound=span.last)
    )
    database.insert("stale", clipped.filter(pl.col("first_date") <= pl.col("last_date")))


def mark_daily_values(database: Database, span: Span) -> None:
    stations = pl.DataFrame({"station": list(span.stations or [])})
    database.insert(
        "stale", stations.with_columns(kind=pl.lit(DAILY_VALUES), first_date=span.first, last_date=span.last)
    )


def stale_batches(database: Database, kind: str) -> list[Span]:
    marks = database.select("stale", kind=kind).sort("station", "first_date")
    reach = pl.col("last_date").cum_max().shift().over("station")
    merged = (
        marks.with_columns(stretch=(pl.col("first_date") > reach + _NEAR).fill_null(True).cum_sum())
        .group_by("station", "stretch")
        .agg(pl.min("first_date"), pl.max("last_date"))
        .join(database.select("stations").select("station", "city"), on="station", how="left")
        .sort("city", "station")  # neighbours are read together, so keep them in one batch
    )
    similar = [pl.col(end).cast(pl.Int32) // _NEAR.days for end in ("first_date", "last_date")]
    batches = []
    for _, group in merged.group_by(similar, maintain_order=True):
        first, last = group.select(pl.min("first_date"), pl.max("last_date")).row(0)
        batches += in_batches(group["station"], Span(None, first, last), context_days=_NEAR.days)
    return batches


def in_batches(stations: Iterable[str], dates: Span, context_days: int = 0) -> list[Span]:
    assert dates.first is not None
    assert dates.last is not None
    names = list(stations)
    size = max(1, STATION_DAYS_PER_BATCH // ((dates.last - dates.first).days + 1 + context_days))
    return [Span(names[start : start + size], dates.first, dates.last) for start in range(0, len(names), size)]


def clear(database: Database, kind: str, done: Span) -> None:
    """Drop the marks that lie wholly inside `done`."""
    marks = database.select("stale", Span(done.stations), kind=kind)
    left = marks.filter((pl.col("first_date") < done.first) | (pl.col("last_date") > done.last))
    database.replace("stale", left, Span(done.stations), kind=kind)
