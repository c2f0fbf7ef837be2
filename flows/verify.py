from datetime import date, timedelta

import polars as pl
from prefect import flow

from aqcast.flows.dates import date_of_run, named
from aqcast.home import Home
from aqcast.store.database import Span
from aqcast.tasks.alerts import report_failure
from aqcast.tasks.checks import check_inputs
from aqcast.tasks.daily_values import compute_daily_values
from aqcast.tasks.verification import score_forecasts

RECENT = timedelta(days=90)


@flow(name="verify", flow_run_name=named("Verify"), on_failure=[report_failure], on_crashed=[report_failure])
def verify(first: date | None = None, last: date | None = None, home: str | None = None) -> pl.DataFrame:
    """Score a range of issue dates, by default the last 90 days, against the readings as they now stand."""
    site = Home.at(home)
    last = date_of_run(site, last)
    check_inputs(site)
    compute_daily_values(site)
    return score_forecasts(site, Span(None, first or last - RECENT, last))
