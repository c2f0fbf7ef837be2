from datetime import date, timedelta
from pathlib import Path
from typing import Literal

import polars as pl
from prefect import flow

from aqcast.errors import SettingsError
from aqcast.home import Home
from aqcast.store.database import Span
from aqcast.studies.bayes.network import Constraints
from aqcast.tasks.bayes import learn_networks, store_networks, write_networks_page
from aqcast.tasks.checks import check_inputs
from aqcast.tasks.daily_values import compute_daily_values
from aqcast.tasks.publishing import publish


@flow(name="study-bayes")
def bayes(
    stations: list[str] | None = None,
    first: date | None = None,
    last: date | None = None,
    test_first: date | None = None,
    test_last: date | None = None,
    required: list[str] | None = None,
    forbidden: list[str] | None = None,
    language: Literal["zh", "en"] | None = None,
    home: str | None = None,
) -> tuple[pl.DataFrame, Path]:
    """Study the stations' days with a Bayesian network. Returns the scores and the page."""
    site, constraints = Home.at(home), Constraints.parse(required or [], forbidden or [])
    later = None
    if test_first or test_last:
        if not test_first or (last and test_first <= last):
            raise SettingsError("a test period needs a --test-from that is after --to")
        later, last = Span(stations or None, test_first, test_last), last or test_first - timedelta(days=1)
    check_inputs(site)
    compute_daily_values(site)
    study = learn_networks(site, Span(stations or None, first, last), later, constraints)
    store_networks(site, study)
    page = write_networks_page(site, study, language)
    publish(site)
    return study.scores, page
