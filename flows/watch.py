from prefect import flow

from aqcast.flows.daily import daily
from aqcast.flows.dates import named
from aqcast.home import Home
from aqcast.store.database import Span, open_database
from aqcast.tasks.alerts import report_failure, report_missing_forecast
from aqcast.tasks.status import is_overdue, made_without_run


@flow(name="watch", flow_run_name=named("Watch"), on_failure=[report_failure], on_crashed=[report_failure])
def watch(home: str | None = None) -> None:
    """After the deadline: report and make up a missing forecast, or issue it again if its model run has come."""
    site = Home.at(home)
    today = site.today()
    if not site.database.exists() or not is_overdue(site, today):
        return
    with open_database(site) as database:
        issued = database.select("forecasts", Span(None, today, today), by="issue_date")
        runs = database.select("coverage", kind="runs", last_date=today)
    if issued.is_empty():
        report_missing_forecast(site, today)
    if issued.is_empty() or len(made_without_run(issued).join(runs, on="station")):
        daily(today, home)
