"""Reads the history that forecasts for a range of issue dates are made from."""

from datetime import date, timedelta

import polars as pl

from aqcast.air.frames import DAILY_READINGS, READINGS, RUNS
from aqcast.air.neighbours import find_neighbours
from aqcast.forecast.history import LONGEST_LEAD, LOOKBACK_DAYS, History
from aqcast.forecast.rivals.interface import Hours, known_hours
from aqcast.forecast.run_days import summarise_runs
from aqcast.forecast.snapshots import take_snapshots
from aqcast.home import Home
from aqcast.store.database import Database, Span, open_database
from aqcast.store.inputs import select_inputs
from aqcast.store.locking import give_way
from aqcast.store.staleness import in_batches
from aqcast.tasks.daily_values import select_valid
from aqcast.tasks.steps import say, step


@step(name="Read the history")
def read_history(home: Home, first: date, last: date, giving_way: bool = False) -> History:
    """Hours are summed up a batch of stations at a time, so a national network fits in memory."""
    cutoff_hour, standard = home.settings.forecast.cutoff_hour, home.settings.standard
    dates = Span(None, first - timedelta(days=LOOKBACK_DAYS + LONGEST_LEAD + 2), last)
    with open_database(home) as database:
        stations = database.select("coverage")["station"].unique().sort()
        neighbours = find_neighbours(database.select("stations"), home.settings.checks.neighbour_km)
    snapshots, run_days = [], []
    batches = in_batches(stations, dates) or [Span([], first, last)]
    for number, span in enumerate(batches, start=1):
        if giving_way:
            give_way(home.locks)
        with open_database(home) as database:
            readings, flags = _readings_and_flags(database, span)
            published, runs = select_valid(database, DAILY_READINGS, span), select_valid(database, RUNS, span)
        snapshots.append(take_snapshots(readings, flags, published, cutoff_hour, standard))
        run_days.append(summarise_runs(runs, cutoff_hour, standard))
        if len(batches) > 1:
            say(f"[{number}/{len(batches)}] Read the history")
    return History(pl.concat(snapshots).filter(pl.col("issue_date") <= last), pl.concat(run_days), neighbours, standard)


@step(name="Read the hours")
def read_hours(home: Home, first: date, last: date) -> Hours:
    # The cutoff of `first` holds the day before it.
    span = Span(None, first - timedelta(days=1), last)
    with open_database(home) as database:
        readings, flags = _readings_and_flags(database, span)
        runs = select_valid(database, RUNS, span)
    known = known_hours(readings, flags, home.settings.forecast.cutoff_hour)
    return Hours(known.sort("station", "issue_date", "time"), runs.sort(RUNS.keys))


def _readings_and_flags(database: Database, span: Span) -> tuple[pl.DataFrame, pl.DataFrame]:
    return select_inputs(database, READINGS, span), database.select("flags", span, kind=READINGS.name)
