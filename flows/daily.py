from datetime import date

import polars as pl
from prefect import flow

from aqcast.flows.dates import date_of_run
from aqcast.home import Home
from aqcast.tasks.checks import check_inputs
from aqcast.tasks.daily_values import compute_daily_values
from aqcast.tasks.forecasting import issue_forecast
from aqcast.tasks.history import read_history
from aqcast.tasks.inbox import empty_inbox
from aqcast.tasks.training import current_model


@flow(name="daily")
def daily(issue_date: date | None = None, home: str | None = None) -> pl.DataFrame:
    """The morning run: load the inbox, check it, compute the daily values and issue the forecast."""
    site = Home.at(home)
    day = date_of_run(site, issue_date)
    empty_inbox(site)
    check_inputs(site)
    compute_daily_values(site)
    return issue_forecast(site, read_history(site, day, day), current_model(site, day), day)
