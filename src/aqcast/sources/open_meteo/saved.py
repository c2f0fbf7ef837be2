"""Reads a saved reply as model runs. A reply names neither its station nor the day that it was made."""

import re
from contextlib import suppress
from datetime import date
from pathlib import Path

import polars as pl

from aqcast.errors import UnreadableFileError
from aqcast.sources.limits import EARLIEST, FURTHEST_AHEAD, LONGEST_RUN
from aqcast.sources.open_meteo.replies import Reply

# A reply gives the centre of its grid cell, and the global grid's 0.4° cells reach 32 km from theirs.
WITHIN_KM = 35
_KM_PER_DEGREE = 111.2


def runs_in(
    path: Path, reply: Reply, stations: pl.DataFrame, station: str | None, today: date
) -> tuple[pl.DataFrame, tuple[str, ...]]:
    """The runs, and notes on what was assumed."""
    if station and len(reply.places) > 1:
        raise UnreadableFileError(
            f"{path}: it has {len(reply.places)} places, and only one can be {station}; "
            "leave out --station, and load a station list with latitude and longitude first"
        )
    matched = reply.places.select("place", station=pl.lit(station)) if station else _match(path, reply.places, stations)
    run_date, dating = _run_date(path, reply.hours["time"].dt.date(), today)
    notes = [dating]
    if not station:
        furthest = matched["km"][-1]
        notes.append(f"{len(matched)} of {len(reply.places)} places matched to stations, up to {furthest:.0f} km away")
    if reply.ignored:
        notes.append(f"ignored columns: {', '.join(reply.ignored)}")
    hours = reply.hours.join(matched.select("place", "station"), on="place", maintain_order="left")
    return hours.with_columns(run_date=run_date), tuple(notes)


def _match(path: Path, places: pl.DataFrame, stations: pl.DataFrame) -> pl.DataFrame:
    """Each place goes to its nearest station, and a station keeps the nearest of its places."""
    east = ((pl.col("longitude") - pl.col("longitude_right") + 180) % 360 - 180) * pl.col("latitude").radians().cos()
    north = pl.col("latitude") - pl.col("latitude_right")
    matched = (
        places.join(stations.select("station", "latitude", "longitude"), how="cross")
        .select("place", "station", km=(east**2 + north**2).sqrt() * _KM_PER_DEGREE)
        .filter(pl.col("km") <= WITHIN_KM)
        .sort("km", "station", "place")
        .unique("place", keep="first", maintain_order=True)
        .unique("station", keep="first", maintain_order=True)
    )
    if matched.is_empty():
        raise UnreadableFileError(
            f"{path}: no listed station is within {WITHIN_KM} km of {places['latitude'][0]:.2f}, "
            f"{places['longitude'][0]:.2f}; use --station, or load a station list with latitude and longitude first"
        )
    return matched


def _run_date(path: Path, days: pl.Series, today: date) -> tuple[pl.Expr, str]:
    if not days.is_between(EARLIEST, today + FURTHEST_AHEAD).all():
        raise UnreadableFileError(f"{path}: it has a time before {EARLIEST.year} or over a year from now")
    named = _latest_date_in(path.name)
    if named is None:
        # Past days may be analyses, made after the fact. As one run they would show a hindcast its own future.
        note = "the file's name has no date, so each past day is read as that day's run"
        return pl.col("time").dt.date().clip(upper_bound=today), note
    if named > today or not (days >= named).any() or ((days - pl.Series([named])).abs() > LONGEST_RUN).any():
        raise UnreadableFileError(
            f"{path}: these hours cannot be a run of {named}; name the file by the day it was saved, or by no date"
        )
    return pl.lit(named), f"the run of {named}, as the file's name says"


def _latest_date_in(name: str) -> date | None:
    dates = []
    for text in re.findall(r"(?<!\d)(\d{4}-\d\d-\d\d|20\d{6})(?!\d)", name):
        with suppress(ValueError):
            dates.append(date.fromisoformat(text))
    return max(dates, default=None)
