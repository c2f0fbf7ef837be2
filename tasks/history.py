"""Reads the history that forecasts for a range of issue dates are made from."""

from datetime import date, timedelta

from aqcast.air.frames import READINGS, RUNS
from aqcast.air.neighbours import find_neighbours
from aqcast.forecast.history import LONGEST_LEAD, LOOKBACK_DAYS, History
from aqcast.forecast.rivals.interface import Hours, known_hours
from aqcast.forecast.snapshots import KEYS
from aqcast.home import Home
from aqcast.store.database import Span, open_database
from aqcast.store.inputs import select_inputs
from aqcast.tasks.daily_values import select_valid
from aqcast.tasks.steps import step


@step(name="Read the history")
def read_history(home: Home, first: date, last: date) -> History:
    """As the checks and the daily values last left it."""
    dates = Span(None, first - timedelta(days=LOOKBACK_DAYS + LONGEST_LEAD + 2), last)
    with open_database(home) as database:
        neighbours = find_neighbours(database.select("stations"), home.settings.checks.neighbour_km)
        snapshots = database.select("snapshots", dates, by="issue_date")
        run_days = database.select("run_days", dates, by="run_date")
    in_order = snapshots.sort(KEYS), run_days.sort("station", "run_date", "target_date")
    return History(*in_order, neighbours, home.settings.standard)


@step(name="Read the hours")
def read_hours(home: Home, first: date, last: date) -> Hours:
    # The cutoff of `first` holds the day before it.
    span = Span(None, first - timedelta(days=1), last)
    with open_database(home) as database:
        readings, flags = select_inputs(database, READINGS, span), database.select("flags", span, kind=READINGS.name)
        runs = select_valid(database, RUNS, span)
    known = known_hours(readings, flags, home.settings.forecast.cutoff_hour)
    return Hours(known.sort("station", "issue_date", "time"), runs.sort(RUNS.keys))
