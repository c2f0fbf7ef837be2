from datetime import date

from prefect import flow

from aqcast.flows.dates import named
from aqcast.home import Home
from aqcast.store.database import Span
from aqcast.tasks.checks import check_inputs
from aqcast.tasks.daily_values import compute_daily_values
from aqcast.tasks.publishing import publish
from aqcast.tasks.weather_studies import Studied, find_drivers, find_weather_types


@flow(name="study-weather", flow_run_name=named("Weather types"))
def weather_study(
    stations: list[str] | None = None,
    first: date | None = None,
    last: date | None = None,
    language: str | None = None,
    with_aqi: bool = False,
    home: str | None = None,
) -> Studied:
    """Sort each station's hours into weather types, store them and write their page."""
    site, span = Home.at(home), Span(stations or None, first, last)
    check_inputs(site)
    compute_daily_values(site)
    studied = find_weather_types(site, span, language, with_aqi)
    publish(site)
    return studied


@flow(name="study-drivers", flow_run_name=named("Drivers"))
def drivers_study(
    stations: list[str] | None = None,
    first: date | None = None,
    last: date | None = None,
    language: str | None = None,
    home: str | None = None,
) -> Studied:
    """Relate each station's pollutants to the measured and modelled weather, store that and write its page."""
    site, span = Home.at(home), Span(stations or None, first, last)
    check_inputs(site)
    compute_daily_values(site)
    studied = find_drivers(site, span, language)
    publish(site)
    return studied
