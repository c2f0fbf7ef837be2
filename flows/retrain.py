from datetime import date

from prefect import flow

from aqcast.flows.dates import date_of_run
from aqcast.home import Home
from aqcast.tasks.checks import check_inputs
from aqcast.tasks.training import train


@flow(name="retrain")
def retrain(train_date: date | None = None, home: str | None = None) -> str:
    """Train a model on what was known at the date's cutoff, and return its version."""
    site = Home.at(home)
    check_inputs(site)
    return train(site, date_of_run(site, train_date)).version
