from datetime import date

from prefect import flow

from aqcast.errors import SettingsError
from aqcast.forecast.rivals import OWN_METHOD
from aqcast.home import Home
from aqcast.store.database import Span
from aqcast.tasks.checks import check_inputs
from aqcast.tasks.daily_values import compute_daily_values
from aqcast.tasks.hindcasts import check_request, write_hindcasts
from aqcast.tasks.publishing import publish


@flow(name="backfill")
def backfill(
    first: date,
    last: date,
    retrain_every: int = 7,
    home: str | None = None,
    method: str = OWN_METHOD,
    stations: list[str] | None = None,
) -> int:
    """Recompute a range of dates and write a hindcast for each. Issued forecasts are left alone."""
    site = Home.at(home)
    if first > last:
        raise SettingsError(f"the range ends on {last}, before it starts on {first}")
    span = Span(stations or None, first, last)
    check_request(site, method, span)
    check_inputs(site, again=span)
    compute_daily_values(site)
    rows = write_hindcasts(site, first, last, retrain_every, method, span.stations)
    publish(site)
    return rows
