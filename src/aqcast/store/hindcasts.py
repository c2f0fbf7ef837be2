"""Hindcasts, stored with a digest of what made them, so that a backfill can tell which are current."""

from collections.abc import Mapping

import polars as pl

from aqcast.store.database import Database, Span


def counts_by_date(database: Database, method: str, span: Span) -> pl.DataFrame:
    stations = None if span.stations is None else list(span.stations)
    return database.query("hindcasts_by_date", forecaster=method, first=span.first, last=span.last, stations=stations)


def are_current(database: Database, method: str, span: Span, digests: pl.DataFrame) -> bool:
    """Whether all of `span` was made with `digests`, which has one for each issue date."""
    matching = _matching(database, method, span, digests)
    for_all = matching.filter(pl.col("station").is_null())
    missing = _records(span, digests).join(for_all, on="issue_date", how="anti")
    return missing.join(matching, on=["station", "issue_date"], how="anti").is_empty()


def store(
    database: Database, method: str, span: Span, digests: pl.DataFrame, tables: Mapping[str, pl.DataFrame]
) -> None:
    for name, table in tables.items():
        database.replace(name, table, span, by="issue_date", forecaster=method)
    records = pl.concat([_matching(database, method, span, digests), _records(span, digests)]).unique()
    database.replace("hindcast_digests", records, Span(None, span.first, span.last), "issue_date", forecaster=method)


def _matching(database: Database, method: str, span: Span, digests: pl.DataFrame) -> pl.DataFrame:
    stored = database.select("hindcast_digests", Span(None, span.first, span.last), "issue_date", forecaster=method)
    return stored.join(digests, on=["issue_date", "digest"], how="semi").select("station", "issue_date", "digest")


def _records(span: Span, digests: pl.DataFrame) -> pl.DataFrame:
    stations = pl.Series("station", list(span.stations) if span.stations else [None], pl.String)
    return stations.to_frame().join(digests, how="cross")
