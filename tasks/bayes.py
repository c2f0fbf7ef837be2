"""Runs the Bayesian network study, stores it and writes its page."""

from pathlib import Path

import polars as pl

from aqcast.home import Home
from aqcast.report.bayes import bayes_page
from aqcast.sources.simulation import PREFIX
from aqcast.store.database import Span, open_database
from aqcast.store.files import replacing
from aqcast.store.tables import require_known
from aqcast.studies.bayes.network import Constraints
from aqcast.studies.bayes.study import BayesStudy, study_bayes
from aqcast.tasks.steps import step


@step(name="Learn the Bayesian networks")
def learn_networks(home: Home, span: Span, later: Span | None, constraints: Constraints) -> BayesStudy:
    with open_database(home) as database:
        require_known(database, "station", span)
        days = database.rules.comparable(database.select("daily", span))
        test_days = database.rules.comparable(database.select("daily", later)) if later else None
    return study_bayes(days, test_days, constraints)


@step(name="Store the Bayesian networks")
def store_networks(home: Home, study: BayesStudy) -> None:
    dated = {"first_date": pl.lit(study.first), "last_date": pl.lit(study.last)}
    together = "+".join(study.stations)
    with open_database(home) as database:
        database.replace("bayes_scores", study.scores, station=together)
        database.replace("bayes_nodes", study.nodes.with_columns(**dated), station=together)
        database.replace("bayes_diagnosis", study.diagnosis.with_columns(**dated), station=together)
        database.replace("bayes_forecasts", study.forecasts, Span(study.stations))


@step(name="Write the Bayesian networks' page")
def write_networks_page(home: Home, study: BayesStudy, language: str | None) -> Path:
    simulated = any(station.startswith(PREFIX) for station in study.stations)
    path = home.reports / "bayes.html"
    with replacing(path) as draft:
        draft.write_text(bayes_page(study, language or home.settings.report.language, simulated), encoding="utf-8")
    return path
