"""Runs the expectations on whatever has changed, and stores the flags."""

from dataclasses import replace
from datetime import timedelta
from importlib import import_module

import polars as pl

from aqcast.air.faults import LOOKS_AHEAD, LOOKS_BACK
from aqcast.air.frames import DAILY_READINGS, READINGS, RUNS, Kind
from aqcast.air.neighbours import find_neighbours
from aqcast.home import Home
from aqcast.report.tables import count
from aqcast.store import staleness
from aqcast.store.database import Database, Span, open_database
from aqcast.store.inputs import select_inputs
from aqcast.store.locking import give_way
from aqcast.store.overrides import overridden
from aqcast.tasks.daily_values import update_daily_values
from aqcast.tasks.progress import Progress
from aqcast.tasks.steps import say, step

CHECKED = (READINGS, DAILY_READINGS, RUNS)
BEARS_ON_LATER = LOOKS_BACK + timedelta(days=1)


@step(name="Check the inputs")
def check_inputs(home: Home) -> None:
    """Checks what is new or revised."""
    with open_database(home) as database:
        neighbours = find_neighbours(database.select("stations"), home.settings.checks.neighbour_km)
        staleness.mark_changed_setups(database, home.settings, neighbours)
        batches = [(kind, span) for kind in CHECKED for span in staleness.stale_batches(database, kind.name)]
    for number, (kind, span) in enumerate(batches, start=1):
        with open_database(home) as database:
            touched = span
            if kind is READINGS:
                # A changed hour bears on the hours around it, and on the stations that it is a witness for.
                touched = _with_related(span, neighbours, "neighbour", "station").widened(LOOKS_AHEAD, BEARS_ON_LATER)
            flags = _check_batch(database, home, kind, touched, neighbours)
            if kind is not RUNS:
                staleness.mark_daily_values(database, touched)
            staleness.clear(database, kind.name, span)
        found = ", ".join(f"{rows:,} {rule}" for rule, rows in flags["rule"].value_counts().sort("rule").rows())
        what = f"{kind.name.replace('_', ' ')} of {count(len(span.stations or ()), 'station')}"
        say(f"[{number}/{len(batches)}] Checked the {what}: {f'flagged {found}' if found else 'nothing flagged'}")


@step(name="Recompute the range")
def recompute(home: Home, span: Span) -> None:
    """Checks all of `span` again, with its daily values. It leaves no marks, so no other run inherits the work."""
    import_module("aqcast.expectations.checks")  # takes seconds, so not while holding the database
    with open_database(home) as database:
        neighbours = find_neighbours(database.select("stations"), home.settings.checks.neighbour_km)
        batches = [(kind, part) for kind in CHECKED for part in staleness.short_batches(database, kind.name, span)]
    progress = Progress("Checks and daily values", len(batches))
    for kind, part in batches:
        give_way(home.locks)
        with open_database(home) as database:
            _check_batch(database, home, kind, part, neighbours)
            if kind is not RUNS:
                update_daily_values(database, home.settings, part)
        what = f"{kind.name.replace('_', ' ')} of {count(len(part.stations or ()), 'station')}"
        progress.advance(f"Rechecked the {what}, {part.first} to {part.last}")


def _check_batch(database: Database, home: Home, kind: Kind, span: Span, neighbours: pl.DataFrame) -> pl.DataFrame:
    # Great Expectations takes seconds to import, so a run with nothing new does without it.
    from aqcast.expectations.checks import check_daily_readings, check_readings, check_runs

    checks, on_its_date = home.settings.checks, pl.col("time").dt.date()
    if kind is RUNS:
        flags = check_runs(select_inputs(database, kind, span), checks).with_columns(date=on_its_date)
        database.replace("flags", flags, span, by="run_date", kind=kind.name)
        return flags
    if kind is DAILY_READINGS:
        flags = check_daily_readings(select_inputs(database, kind, span), checks)
    else:
        context = _with_related(span, neighbours, "station", "neighbour").widened(LOOKS_BACK, LOOKS_AHEAD)
        flags = check_readings(select_inputs(database, kind, context), neighbours, checks).with_columns(
            date=on_its_date
        )
        flags = flags.filter(span.has(), pl.col("date").is_between(span.first, span.last))
    flags = overridden(database, kind, span, flags)
    database.replace("flags", flags, span, kind=kind.name)
    return flags


def _with_related(span: Span, neighbours: pl.DataFrame, own: str, other: str) -> Span:
    related = neighbours.filter(span.has(own))[other]
    return replace(span, stations=sorted({*(span.stations or ()), *related}))
