from datetime import date
from typing import Any

from prefect import flow
from prefect.states import Completed

from aqcast.flows.dates import date_of_run, named
from aqcast.home import Home
from aqcast.store.locking import turn
from aqcast.tasks.alerts import report_failure, warn_of_heavy_pollution
from aqcast.tasks.arrivals import Arrivals
from aqcast.tasks.daily_values import compute_daily_values
from aqcast.tasks.forecasting import issue_forecast
from aqcast.tasks.history import read_history
from aqcast.tasks.publishing import publish
from aqcast.tasks.reporting import try_bulletin
from aqcast.tasks.run_page import write_run_page
from aqcast.tasks.sensors import check_and_calibrate
from aqcast.tasks.training import current_model
from aqcast.tasks.waiting import wait_for_run


@flow(
    name="daily",
    flow_run_name=named("Forecast", "issue_date"),
    on_failure=[report_failure],
    on_crashed=[report_failure],
)
def daily(issue_date: date | None = None, home: str | None = None, wait: bool = False) -> Any:
    """The morning run: load the inbox, check it, compute the daily values, and issue and return the forecast.

    Args:
        issue_date: By default, the date of the schedule.
        home: By default, AQCAST_HOME.
        wait: Wait for a late model run until the deadline.
    """
    site = Home.at(home)
    day = date_of_run(site, issue_date)
    if issue_date is None and day < site.today():
        return Completed(name="Skipped", message=f"{day} is over; `aqcast backfill` can replay it")

    arrivals = Arrivals(site, day)
    if wait:
        wait_for_run(arrivals)
    else:
        arrivals.take_in()
    with turn(site.locks, "daily"):
        check_and_calibrate(site)
        compute_daily_values(site)
        forecasts = issue_forecast(site, read_history(site, day, day), current_model(site, day), day)
    warn_of_heavy_pollution(site, forecasts)
    publish(site)
    status = write_run_page(site, day)
    bulletin_fault = try_bulletin(site, day)
    if arrivals.faults or bulletin_fault or forecasts["degraded"].any():
        causes = [f"{arrivals.fetch_fault}."] if arrivals.fetch_fault else []
        causes += [bulletin_fault] if bulletin_fault else []
        return Completed(name="Degraded", message=" ".join(causes + status.advice), data=forecasts)
    return forecasts
