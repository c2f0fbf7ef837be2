"""Features from the model runs."""

import numpy as np

from aqcast.forecast.features.scales import to_log, weather_scale
from aqcast.forecast.panels import Array, Columns, Panels, days_before, first_known, recent_mean, season_mean
from aqcast.forecast.run_days import PARTS_OF_DAY, RUN_WEATHER

DERIVED_WEATHER = ("wind_from_east", "wind_from_north", "wind_steadiness")
CHANGING_WEATHER = ("temperature", "humidity", "pressure", "wind_speed", "wind_north", "sunshine")
LEADING_WEATHER = ("temperature_afternoon", "humidity_afternoon", "wind_speed", "wind_east", "wind_north", "sunshine")
_PREVIOUS_RUN_SHARE = 0.35


def run_features(panels: Panels, pollutant: str, level: Array) -> Columns:
    raw = panels.modelled(pollutant)
    run = to_log(raw, pollutant)
    usual = _usual(run)
    yield "raw", raw
    yield "raw_level", recent_mean(run[:, :, :1])
    yield "run", run - usual
    yield "run_near", panels.nearby(run - usual)
    yield ("run_previous", first_known(to_log(panels.modelled(pollutant, previous=True), pollutant), run) - usual)
    yield "run_yesterday", _yesterday(run) - usual
    day_before = panels.nearby(_day_before_target(run) - usual)
    yield "run_day_before", day_before
    # For the day just past a run's end, which its last day still says something about.
    yield "run_last_day", np.where(np.isnan(run), day_before, np.float32("nan"))
    yield "run_season", season_mean(_yesterday(run)) - usual
    yield "run_bias", run - level
    for part in (*PARTS_OF_DAY, "latest"):
        values = to_log(panels.modelled(f"{pollutant}_{part}"), pollutant)
        anomaly = panels.nearby(values - _usual(values))
        yield f"run_{part}", anomaly[:, :, :1] if part == "latest" else anomaly


def run_weather_features(panels: Panels) -> Columns:
    def blended(name: str) -> Array:
        """Two runs for the same day err less together than the newer one alone."""
        newest, previous = (weather_scale(name, panels.modelled(name, older)) for older in (False, True))
        return first_known(newest + _PREVIOUS_RUN_SHARE * (previous - newest), newest)

    for name in RUN_WEATHER:
        values = blended(name)
        usual = _usual(values)
        yield f"run_{name}", panels.nearby(values - usual)
        if name in CHANGING_WEATHER:
            yield f"run_{name}_change", panels.nearby(values - _day_before_target(values))
        if name in LEADING_WEATHER:
            yield f"run_{name}_yesterday", panels.nearby(_yesterday(values) - usual)
            yield f"run_{name}_value", values

    east, north, speed = (panels.modelled(name) for name in ("wind_east", "wind_north", "wind_speed"))
    derived = {
        "wind_from_east": east / (speed + 0.1),
        "wind_from_north": north / (speed + 0.1),
        "wind_steadiness": weather_scale("wind_speed", np.hypot(east, north)),
        "oxidant": np.log(panels.modelled("o3_afternoon") + panels.modelled("no2_afternoon") + 20),
    }
    yield from ((f"run_{name}", panels.nearby(values - _usual(values))) for name, values in derived.items())


def _yesterday(run: Array) -> Array:
    return days_before(run[:, :, :1])


def _usual(run: Array) -> Array:
    """The run's recent level, over the same days as the station's own."""
    return recent_mean(_yesterday(run))


def _day_before_target(run: Array) -> Array:
    return np.concatenate([_yesterday(run), run[:, :, :-1]], axis=2)
