from datetime import date

from prefect import flow

from aqcast.errors import SettingsError
from aqcast.home import Home
from aqcast.store.database import Span
from aqcast.tasks.checks import check_inputs
from aqcast.tasks.daily_values import compute_daily_values
from aqcast.tasks.hindcasts import write_hindcasts


@flow(name="backfill")
def backfill(first: date, last: date, retrain_every: int = 7, home: str | None = None) -> int:
    """Recompute a range of dates and write a hindcast for each. Issued forecasts are left alone."""
    site = Home.at(home)
    if first > last:
        raise SettingsError(f"the range ends on {last}, before it starts on {first}")
    check_inputs(site, again=Span(None, first, last))
    compute_daily_values(site)
    return write_hindcasts(site, first, last, retrain_every)
