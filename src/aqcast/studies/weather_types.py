"""Sorts one station's hours into classes of each weather variable, and into types of all together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from aqcast.air.standards import POLLUTED_ABOVE
from aqcast.air.variables import WEATHER
from aqcast.air.wind import wind_direction
from aqcast.studies.clustering import cluster
from aqcast.studies.run_types import run_correction, types_of_days, types_of_run
from aqcast.studies.weather_hours import DIRECTION, complete_hours, dated, freshest, with_direction

SECTORS = 16
TOGETHER = "all"
_SCALARS = tuple(name for name in WEATHER if name != "wind_direction")
_PERCENTILES = (10, 25, 50, 75, 90)
# A centre this many standard deviations from the station's mean is worth a word.
_MARKED = 0.5
# A mean unit vector this long makes a prevailing direction.
_STEADY = 0.5
_COMPASS = ("n", "ne", "e", "se", "s", "sw", "w", "nw")


@dataclass(frozen=True)
class WeatherStudy:
    types: pl.DataFrame
    classes: pl.DataFrame
    trials: pl.DataFrame
    scales: pl.DataFrame
    # Each type's hours by the wind's sector and speed, and by the AQI's level.
    roses: pl.DataFrame
    levels: pl.DataFrame
    # Each day's measured `type` beside its `run_type`.
    days: pl.DataFrame


def study_weather(hours: pl.DataFrame, runs: pl.DataFrame, with_aqi: bool = False) -> WeatherStudy:
    """`hours` are one station's valid readings with their AQI columns, and `runs` its valid runs, if any.

    `with_aqi` clusters the AQI along with the weather, and for the types its level too.
    """
    hours = with_direction(hours.drop_nulls("aqi") if with_aqi else hours)
    hours, names = complete_hours(hours, (*_SCALARS, *DIRECTION))
    hours = hours.with_columns(pl.lit(None, pl.Float64).alias(n) for n in (*_SCALARS, *DIRECTION) if n not in names)
    pollution = ["aqi", "level"] if with_aqi else []
    labels, joint_trials = cluster(z_scores(hours, [*names, *pollution]))
    hours = hours.with_columns(type=_commonest_first(labels))
    modelled = freshest(runs).filter(pl.col("time") <= hours["time"].max())
    scales = _scales(hours, with_direction(modelled), names)
    types = _types(hours, scales)
    classes, trials = _classes(hours, names, pollution[:1])
    trials = pl.concat([joint_trials.with_columns(variable=pl.lit(TOGETHER)), trials])

    def keyed(rows: pl.DataFrame) -> pl.DataFrame:
        return dated(rows, hours).with_columns(station=pl.lit(hours["station"][0]))

    types, scales = keyed(types), keyed(scales)
    run_days = types_of_run(modelled, types, scales).rename({"type": "run_type"})
    days = types_of_days(hours).join(run_days, on=["station", "date"])
    levels = hours.drop_nulls("level").group_by("type", "level").len("hours").sort("type", "level")
    return WeatherStudy(types, keyed(classes), keyed(trials), scales, wind_roses(hours), levels, days)


def z_scores(hours: pl.DataFrame, names: Sequence[str]) -> np.ndarray:
    return hours.select(((pl.col(n) - pl.col(n).mean()) / _scale(n)).fill_nan(0) for n in names).to_numpy()


def wind_roses(hours: pl.DataFrame) -> pl.DataFrame:
    """Hours by type, sector (0 is centred on north) and speed. `above` is the lower end of a third of the speeds."""
    blowing = hours.drop_nulls("wind_direction").filter(pl.col("wind_speed").ne_missing(0))
    speed = pl.col("wind_speed").fill_null(0)
    cuts = [speed.quantile(share).round(1) for share in (1 / 3, 2 / 3)]
    return (
        blowing.with_columns(
            sector=(pl.col("wind_direction") * SECTORS / 360 + 0.5).floor().cast(pl.Int32) % SECTORS,
            above=pl.max_horizontal(0.0, *(pl.when(speed > cut).then(cut) for cut in cuts)),
        )
        .group_by("type", "above", "sector")
        .len("hours")
        .sort("type", "above", "sector")
    )


def _scale(name: str) -> pl.Expr:
    """The direction's two parts share a scale, which keeps the circle round and gives it one variable's weight."""
    return pl.sum_horizontal(pl.col(DIRECTION if name in DIRECTION else name).var(ddof=0)).sqrt().alias(name)


def _commonest_first(labels: np.ndarray) -> pl.Series:
    return pl.Series(np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels] + 1, dtype=pl.Int32)


def _mean_direction() -> pl.Expr:
    return wind_direction(*(pl.col(name).mean() for name in DIRECTION))


def _scales(hours: pl.DataFrame, modelled: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    paired, rows = hours.join(modelled, on="time", suffix="_run", maintain_order="left"), []
    for name in names:
        correction = run_correction(paired.select(measured=name, run=f"{name}_run"))
        rows.append((name, hours[name].mean(), hours.select(_scale(name)).item(), *correction))
    numbers = dict.fromkeys(("mean", "scale", "run_slope", "run_offset"), pl.Float64)
    return pl.DataFrame(rows, {"variable": pl.String, **numbers}, orient="row")


def _types(hours: pl.DataFrame, scales: pl.DataFrame) -> pl.DataFrame:
    aqi = pl.col("aqi")
    types = hours.group_by("type").agg(
        pl.col(*_SCALARS, *DIRECTION).mean(),
        *(aqi.quantile(percent / 100, "linear").alias(f"aqi_p{percent}") for percent in _PERCENTILES),
        hours=pl.len(),
        wind_direction=_mean_direction(),
        aqi_mean=aqi.mean(),
        polluted_share=(aqi > POLLUTED_ABOVE).mean(),
        primary_pollutants=pl.col("primary_pollutants").drop_nulls().mode().min(),
    )
    return types.sort("type").with_columns(
        share=pl.col("hours") / len(hours), traits=_traits(scales), last_hour=pl.lit(hours["time"].max())
    )


def _traits(scales: pl.DataFrame) -> pl.Expr:
    """What sets a type apart, such as `temperature_low+from_ne`; empty if nothing does."""
    traits = []
    for name, mean, scale in scales.filter(pl.col("variable").is_in(_SCALARS))["variable", "mean", "scale"].rows():
        z = (pl.col(name) - mean) / scale
        traits.append(pl.when(z > _MARKED).then(pl.lit(f"{name}_high")).when(z < -_MARKED).then(pl.lit(f"{name}_low")))
    point = (pl.col("wind_direction") / 45 + 0.5).floor().cast(pl.Int32) % len(_COMPASS)
    source = point.replace_strict({index: f"from_{name}" for index, name in enumerate(_COMPASS)}, default=None)
    is_steady = pl.sum_horizontal(pl.col(DIRECTION) ** 2).sqrt() > _STEADY
    return pl.concat_str(*traits, pl.when(is_steady).then(source), separator="+", ignore_nulls=True)


def _classes(hours: pl.DataFrame, names: Sequence[str], beside: Sequence[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    classes, trials = [], []
    for variable in WEATHER:
        is_circular = variable == "wind_direction"
        if columns := [name for name in names if name in (DIRECTION if is_circular else (variable,))]:
            labels, tried = cluster(z_scores(hours, [*columns, *beside]))
            centre = _mean_direction() if is_circular else pl.col(variable).mean()
            rows = hours.with_columns(label=labels).group_by("label")
            found = rows.agg(centre=centre, hours=pl.len(), aqi_mean=pl.mean("aqi")).sort("centre").drop("label")
            classes.append(found.with_row_index("class", 1).with_columns(variable=pl.lit(variable)))
            trials.append(tried.with_columns(variable=pl.lit(variable)))
    return pl.concat(classes), pl.concat(trials)
