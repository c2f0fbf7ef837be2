"""The one path from history to the rows that a model learns from and forecasts.

Concentrations are on a log scale, and nearly every feature is an anomaly: a departure from the same
quantity's own recent mean. A run's bias shifts with place and season, but its ups and downs carry over.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from aqcast.air.variables import LOG_OFFSET, POLLUTANTS
from aqcast.forecast.history import LOOKBACK_DAYS, History
from aqcast.forecast.panels import Array, Panels, days_before, first_known, recent_mean, season_mean
from aqcast.forecast.run_days import PARTS_OF_DAY, RUN_WEATHER
from aqcast.forecast.snapshots import KEYS, SEEN

CASE_KEYS = (*KEYS, "target_date", "lead_day")
# Ozone sits on a regional background, so its errors grow less than in proportion to its level.
OFFSET = LOG_OFFSET | {"o3": 100.0}

_SEEN_WEATHER = SEEN[len(POLLUTANTS) :]
_DERIVED_WEATHER = ("wind_from_east", "wind_from_north", "wind_steadiness")
_CHANGING_WEATHER = ("temperature", "humidity", "pressure", "wind_speed", "wind_north", "sunshine")
_LEADING_WEATHER = ("temperature_afternoon", "humidity_afternoon", "wind_speed", "wind_east", "wind_north", "sunshine")
_PREVIOUS_RUN_SHARE = 0.35
_LARGEST_LAST_HOUR_STEP = 0.5
_ORDINARY_VOLATILITY = 0.2

_Columns = Iterator[tuple[str, Array]]


class Inputs(NamedTuple):
    """The features of one pollutant's model, by how its linear part uses them. The trees get all."""

    steady: list[str]
    fading: list[str]  # about the present: these count for less with each lead day
    delayed: list[str]  # a second term for the days after today, where no run says what the present leads to
    context: list[str]  # not anomalies: for the trees alone

    @property
    def terms(self) -> list[str]:
        """The feature behind each of the line's terms."""
        return [*self.steady, *self.fading, *self.delayed]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.steady, *self.fading, *self.context]))


def inputs_for(pollutant: str, with_run: bool) -> Inputs:
    own = ("yesterday", "evening", "morning", "latest", "last", "near_evening", "near_last", "upwind")
    steady = [f"{pollutant}_{name}" for name in ("yesterday", "season", "near_latest")] + ["weekend"]
    fading = [f"{pollutant}_{name}" for name in own]
    fading += [f"{other}_near_{part}" for other in POLLUTANTS for part in ("yesterday", "latest")]
    context = ["lead_day", f"{pollutant}_level"]
    if not with_run:
        fading += [f"seen_{name}{form}" for name in _SEEN_WEATHER for form in ("", "_change")]
        context += [f"seen_{name}_value" for name in ("humidity", "wind_speed", "wind_east", "wind_north")]
        fading += [f"{pollutant}_morning_gap", f"{pollutant}_latest_gap"]
        return Inputs([*steady, "season_sine", "season_cosine"], fading, fading, context)
    steady += [f"{pollutant}_run{name}" for name in ("", "_previous", "_day_before", "_season", "_night", "_evening")]
    steady += [f"{other}_run_{part}" for other in POLLUTANTS for part in ("near", "afternoon")]
    steady += ["run_oxidant", *(f"run_{name}" for name in (*RUN_WEATHER, *_DERIVED_WEATHER))]
    steady += [f"run_{name}_change" for name in _CHANGING_WEATHER]
    fading += [f"{pollutant}_run_yesterday", f"{pollutant}_run_latest"]
    fading += [f"run_{name}_yesterday" for name in _LEADING_WEATHER]
    context += [f"{pollutant}_run_bias", *(f"run_{name}_value" for name in _LEADING_WEATHER)]
    return Inputs(steady, fading, [], context)


def to_log(values: np.ndarray, pollutant: str) -> Array:
    return np.log(values + np.float32(OFFSET[pollutant]))


def from_log(logs: np.ndarray, pollutant: str) -> np.ndarray:
    return np.maximum(np.exp(logs) - OFFSET[pollutant], 0)


def build_cases(history: History, wanted: pl.DataFrame, last_lead_day: int) -> pl.DataFrame:
    """A row for each wanted station and issue date, and each lead day up to `last_lead_day` or a run's reach.

    Beside the features, each pollutant has `_level` (its recent log level), `_raw` (the run's value),
    `_silent_days` and `_outcome` (what the target day then brought, for training alone).
    """
    first, last = wanted.select(first=pl.min("issue_date"), last=pl.max("issue_date")).row(0)
    panels = Panels(history, first, last, last_lead_day)
    cases = (
        wanted.unique()
        .sort(KEYS)
        .join(pl.DataFrame({"lead_day": range(panels.leads)}), how="cross", maintain_order="left_right")
    )
    station, day = panels.cells(cases["station"], cases["issue_date"])
    lead = cases["lead_day"].to_numpy()
    run_age = panels.run_age()[station, day, lead]
    keep = (lead <= last_lead_day) | ~np.isnan(run_age)
    station, day, lead = station[keep], day[keep], lead[keep]

    def at_cases(panel: Array) -> Array:
        return panel[station, day, np.minimum(lead, panel.shape[2] - 1)]

    columns = {name: at_cases(panel) for name, panel in _every_column(panels)}
    columns |= {
        f"{name}_outcome": to_log(panels.seen(f"{name}_yesterday"), name)[station, day + lead + 1, 0]
        for name in POLLUTANTS
    }
    target_date, turn = pl.col("target_date"), pl.col("target_date").dt.ordinal_day() * (2 * np.pi / 365.25)
    return (
        cases.filter(keep)
        .with_columns(
            target_date=pl.col("issue_date") + pl.duration(days="lead_day"),
            run_date=pl.col("issue_date")
            - pl.duration(days=pl.lit(pl.Series(run_age[keep])).cast(pl.Int32, strict=False)),
        )
        .with_columns(
            weekend=(target_date.dt.weekday() - 5).clip(lower_bound=0) / 2,
            season_sine=turn.sin(),
            season_cosine=turn.cos(),
        )
        .hstack(pl.DataFrame(columns))
    )


def _every_column(panels: Panels) -> _Columns:
    for pollutant in POLLUTANTS:
        readings = dict(_reading_features(panels, pollutant))
        yield from ((f"{pollutant}_{name}", panel) for name, panel in readings.items())
        yield from (
            (f"{pollutant}_{name}", panel) for name, panel in _run_features(panels, pollutant, readings["level"])
        )
    yield from _seen_weather_features(panels)
    yield from _run_weather_features(panels)
    has_run = np.where((panels.run_age() == 0).any(axis=2, keepdims=True), np.float32(1), np.float32("nan"))
    yield "days_without_run", _days_since(has_run)


def _reading_features(panels: Panels, pollutant: str) -> _Columns:
    def logs(part: str) -> Array:
        return to_log(panels.seen(f"{pollutant}_{part}"), pollutant)

    def against_earlier_days(values: Array) -> Array:
        return values - recent_mean(days_before(values))

    days, evenings = logs("yesterday"), logs("evening")
    level = recent_mean(days)
    # Where a part of the day is missing, the one before it stands in.
    yesterday = first_known(days - level, panels.nearby(days - level))
    evening = first_known(evenings - recent_mean(evenings), yesterday / 2)
    morning = first_known(against_earlier_days(logs("morning")), evening)
    latest = first_known(against_earlier_days(logs("latest")), morning)
    step = np.clip(against_earlier_days(logs("last")) - latest, -_LARGEST_LAST_HOUR_STEP, _LARGEST_LAST_HOUR_STEP)
    anomalies = {"yesterday": yesterday, "evening": evening, "latest": latest, "last": latest + np.nan_to_num(step)}
    yield from anomalies.items()
    yield from ((f"near_{part}", panels.nearby(anomaly)) for part, anomaly in anomalies.items())
    yield "morning", morning
    yield "morning_gap", first_known(logs("morning") - level, morning)
    yield "latest_gap", first_known(logs("latest") - level, latest)
    yield "upwind", _upwind_mean(panels, latest) - panels.nearby(latest)
    yield "season", season_mean(days) - level
    yield "level", level
    yield "volatility", _volatility(days)
    yield "near_level", panels.nearby(level)
    yield "silent_days", _days_since(days)
    yield "persistence", _last_known(panels.seen(f"{pollutant}_yesterday"))


def _volatility(days: Array) -> Array:
    """How much one day has lately differed from the next; an ordinary amount until there are days to tell."""
    strays = np.abs(days - days_before(days))
    trust = np.nan_to_num(season_mean((~np.isnan(strays)).astype(np.float32)))
    return trust * np.nan_to_num(season_mean(strays)) + (1 - trust) * _ORDINARY_VOLATILITY


def _upwind_mean(panels: Panels, panel: Array) -> Array:
    """The neighbours' mean, each weighted by how squarely the morning's wind blows from it."""
    east, north = (
        panels.nearby(first_known(panels.modelled(name)[:, :, :1], panels.seen(f"{name}_latest")))
        for name in ("wind_east", "wind_north")
    )
    speed = np.hypot(east, north) + 1
    weights = [
        weight * np.nan_to_num(np.maximum((east * to_east + north * to_north) / speed, 0))
        for _, weight, to_east, to_north in panels.neighbours
    ]
    return panels.weighted_nearby(panel, weights, own_weight=0.1)


def _run_features(panels: Panels, pollutant: str, level: Array) -> _Columns:
    raw = panels.modelled(pollutant)
    run = to_log(raw, pollutant)
    usual = _usual(run)
    yield "raw", raw
    yield "raw_level", recent_mean(run[:, :, :1])
    yield "run", run - usual
    yield "run_near", panels.nearby(run - usual)
    yield ("run_previous", first_known(to_log(panels.modelled(pollutant, previous=True), pollutant), run) - usual)
    yield "run_yesterday", _yesterday(run) - usual
    yield "run_day_before", panels.nearby(_day_before_target(run) - usual)
    yield "run_season", season_mean(_yesterday(run)) - usual
    yield "run_bias", run - level
    for part in (*PARTS_OF_DAY, "latest"):
        values = to_log(panels.modelled(f"{pollutant}_{part}"), pollutant)
        anomaly = panels.nearby(values - _usual(values))
        yield f"run_{part}", anomaly[:, :, :1] if part == "latest" else anomaly


def _seen_weather_features(panels: Panels) -> _Columns:
    for name in _SEEN_WEATHER:
        values = _scaled(name, panels.seen(f"{name}_latest"))
        yield f"seen_{name}", panels.nearby(values - recent_mean(values))
        yield f"seen_{name}_change", panels.nearby(values - days_before(values))
        yield f"seen_{name}_value", panels.nearby(values)


def _run_weather_features(panels: Panels) -> _Columns:
    def blended(name: str) -> Array:
        """Two runs for the same day err less together than the newer one alone."""
        newest, previous = (_scaled(name, panels.modelled(name, older)) for older in (False, True))
        return first_known(newest + _PREVIOUS_RUN_SHARE * (previous - newest), newest)

    for name in RUN_WEATHER:
        values = blended(name)
        usual = _usual(values)
        yield f"run_{name}", panels.nearby(values - usual)
        if name in _CHANGING_WEATHER:
            yield f"run_{name}_change", panels.nearby(values - _day_before_target(values))
        if name in _LEADING_WEATHER:
            yield f"run_{name}_yesterday", panels.nearby(_yesterday(values) - usual)
            yield f"run_{name}_value", values

    east, north, speed = (panels.modelled(name) for name in ("wind_east", "wind_north", "wind_speed"))
    derived = {
        "wind_from_east": east / (speed + 0.1),
        "wind_from_north": north / (speed + 0.1),
        "wind_steadiness": _scaled("wind_speed", np.hypot(east, north)),
        "oxidant": np.log(panels.modelled("o3_afternoon") + panels.modelled("no2_afternoon") + 20),
    }
    yield from ((f"run_{name}", panels.nearby(values - _usual(values))) for name, values in derived.items())


def _scaled(name: str, values: Array) -> Array:
    """Rain, wind and the mixing height dilute in proportion, so they go on a log scale too."""
    for prefix, offset in {"rain": 0.04, "wind_speed": 0.5, "boundary_layer_height": 50}.items():
        if name.startswith(prefix):
            return np.log(np.maximum(values, 0) + np.float32(offset))
    return values


def _yesterday(run: Array) -> Array:
    return days_before(run[:, :, :1])


def _usual(run: Array) -> Array:
    """The run's recent level, over the same days as the station's own."""
    return recent_mean(_yesterday(run))


def _day_before_target(run: Array) -> Array:
    return np.concatenate([_yesterday(run), run[:, :, :-1]], axis=2)


def _days_since(panel: Array) -> Array:
    """Days since the last value, or NaN if the lookback holds none."""
    day = np.arange(panel.shape[1], dtype=np.float32)[:, None]
    since: Array = day - np.fmax.accumulate(np.where(np.isnan(panel), panel, day), axis=1)
    return np.where(since < LOOKBACK_DAYS, since, np.float32("nan"))


def _last_known(panel: Array) -> Array:
    since = _days_since(panel)
    day = np.arange(panel.shape[1])[:, None] - np.nan_to_num(since).astype(int)
    return np.take_along_axis(panel, day, axis=1)
