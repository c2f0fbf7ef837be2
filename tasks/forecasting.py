"""Makes the day's forecast and issues it."""

from datetime import date

import polars as pl

from aqcast.errors import NoDataError
from aqcast.forecast.features import build_cases
from aqcast.forecast.history import LOOKBACK_DAYS, History
from aqcast.forecast.model import Model
from aqcast.forecast.outlook import city_outlook, station_outlook
from aqcast.forecast.prediction import predict
from aqcast.home import Home
from aqcast.store import forecasts
from aqcast.store.database import open_database
from aqcast.tasks.steps import count, say, step


@step(name="Issue the forecast")
def issue_forecast(home: Home, history: History, model: Model, issue_date: date) -> pl.DataFrame:
    rules = home.settings.aqi_rules
    cases = build_cases(history, require_stations(home, history, issue_date), home.settings.forecast.last_lead_day)
    ensemble = predict(model, cases, rules)
    table = station_outlook(ensemble, rules)
    with open_database(home) as database:
        cities = city_outlook(ensemble, table, database.select("stations"), rules)
        is_new = forecasts.issue(database, issue_date, model.version, {"forecasts": table, "city_forecasts": cities})
    what = f"the forecast of {issue_date} for {count(table['station'].n_unique(), 'station')}"
    say(f"Issued {what}" if is_new else f"Nothing has changed in {what}")
    return table


def require_stations(home: Home, history: History, issue_date: date) -> pl.DataFrame:
    wanted = history.to_forecast(issue_date)
    if wanted.is_empty():
        raise no_data_for(home, str(issue_date))
    return wanted


def no_data_for(home: Home, dates: str) -> NoDataError:
    with open_database(home) as database:
        first, last = database.select("coverage").select(pl.min("first_date"), pl.max("last_date")).row(0)
    held = f"the home's data goes from {first} to {last}" if first else "the home holds no readings or runs"
    return NoDataError(
        f"cannot forecast {dates}: no run reaches it and the {LOOKBACK_DAYS} days before have no readings; {held}"
    )
