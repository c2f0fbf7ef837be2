"""Replays the daily run over past dates, retraining as it goes."""

from datetime import date, timedelta

import polars as pl

from aqcast.forecast.features import build_cases
from aqcast.forecast.history import History
from aqcast.forecast.model import train_model
from aqcast.forecast.outlook import city_outlook, station_outlook
from aqcast.forecast.prediction import predict
from aqcast.forecast.snapshots import KEYS
from aqcast.home import Home
from aqcast.store.database import Span, open_database
from aqcast.tasks.forecasting import no_data_for
from aqcast.tasks.history import read_history
from aqcast.tasks.steps import say, step


def windows(first: date, last: date, every: int) -> dict[date, list[date]]:
    """The issue dates that each retraining day serves. Those days are fixed in the calendar (Mondays, for 7)."""
    served: dict[date, list[date]] = {}
    for day in pl.date_range(first, last, eager=True):
        served.setdefault(day - timedelta(days=(day.toordinal() - 1) % every), []).append(day)
    return served


@step(name="Write hindcasts")
def write_hindcasts(home: Home, first: date, last: date, retrain_every: int) -> int:
    settings, rules = home.settings.forecast, home.settings.aqi_rules
    served = windows(first, last, retrain_every)
    history: History = read_history(home, min(served) - timedelta(days=settings.training_days), last)
    to_forecast = {
        day: pl.concat(history.to_forecast(issue_date) for issue_date in dates) for day, dates in served.items()
    }
    to_learn = {day: history.to_learn_from(day, settings.training_days) for day in served if len(to_forecast[day])}
    if not to_learn:
        raise no_data_for(home, f"{first} to {last}")
    cases = build_cases(history, pl.concat([*to_learn.values(), *to_forecast.values()]), settings.last_lead_day)

    def cases_of(keys: pl.DataFrame) -> pl.DataFrame:
        return cases.join(keys, on=KEYS, how="semi", maintain_order="left")

    rows = 0
    for number, day in enumerate(to_learn, start=1):
        ensemble = predict(train_model(cases_of(to_learn[day]), day), cases_of(to_forecast[day]), rules)
        table, span = station_outlook(ensemble, rules), Span(None, served[day][0], served[day][-1])
        with open_database(home) as database:
            cities = city_outlook(ensemble, table, database.select("stations"), rules)
            database.replace("hindcasts", table, span, by="issue_date", forecaster="lightgbm")
            database.replace("city_hindcasts", cities, span, by="issue_date", forecaster="lightgbm")
        rows += len(table)
        say(f"[{number}/{len(to_learn)}] Hindcasts for {span.first} to {span.last}")
    return rows
