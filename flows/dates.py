"""The date that a flow run is for."""

from datetime import date

from prefect.runtime import flow_run

from aqcast.home import Home


def date_of_run(home: Home, chosen: date | None) -> date:
    """The chosen date, else that of the schedule, so that a late run is still for the day it was meant for."""
    return chosen or home.date_of(flow_run.scheduled_start_time)
