"""Trains a model on what was known at a date's cutoff, and stores it."""

from datetime import date, timedelta

from aqcast.forecast.features import build_cases
from aqcast.forecast.model import Model, train_model
from aqcast.home import Home
from aqcast.store import models
from aqcast.store.database import open_database
from aqcast.tasks.forecasting import require_stations
from aqcast.tasks.history import read_history
from aqcast.tasks.steps import count, say, step


@step(name="Train")
def train(home: Home, train_date: date) -> Model:
    settings = home.settings.forecast
    history = read_history(home, train_date - timedelta(days=settings.training_days), train_date)
    wanted = history.to_learn_from(train_date, settings.training_days)
    if wanted.is_empty():
        wanted = require_stations(home, history, train_date)
    say(f"Training on {count(len(wanted), 'station-day')} before {train_date}")
    model = train_model(build_cases(history, wanted, settings.last_lead_day), train_date)
    with open_database(home) as database:
        models.save_model(database, home, model)
    say(f"Stored model {model.version}")
    return model


@step(name="Choose the model")
def current_model(home: Home, issue_date: date) -> Model:
    """The stored model for `issue_date`; where there is none, or one from too little history, a new one."""
    with open_database(home) as database:
        model = models.model_for(database, home, issue_date)
    return model if model and model.has_trees else train(home, issue_date)
