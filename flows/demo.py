from datetime import date

import polars as pl
from prefect import flow

from aqcast.flows.daily import daily
from aqcast.flows.dates import date_of_run
from aqcast.home import Home
from aqcast.tasks.simulation import simulate_network


@flow(name="demo")
def demo(home: str, stations: int = 6, days: int = 400, issue_date: date | None = None, seed: int = 0) -> pl.DataFrame:
    """The whole pipeline on a simulated network."""
    site = Home.at(home)
    day = date_of_run(site, issue_date)
    simulate_network(site, stations, days, day, seed)
    return daily(day, home)
