"""How one station's pollutants go with the measured weather, and with the model's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from aqcast.air.variables import MODELLED, POLLUTANTS, WEATHER
from aqcast.errors import NoDataError
from aqcast.studies.dependence import correlation, distance_correlation, grey_grades, partial_correlations
from aqcast.studies.weather_hours import DIRECTION, LEAST_HOURS, complete_hours, dated, freshest, with_direction

SAMPLED_HOURS = 300
_COPY_ABOVE = 0.9999


@dataclass(frozen=True)
class DriversStudy:
    # One row for each source, weather variable and what it is set `against`.
    pairs: pl.DataFrame
    # By source: some hours to plot, or why the source was left out.
    samples: dict[str, pl.DataFrame]
    left_out: dict[str, str]


def study_drivers(hours: pl.DataFrame, runs: pl.DataFrame) -> DriversStudy:
    """`hours` are one station's valid readings, and `runs` its valid runs, if any."""
    modelled = freshest(runs).drop(POLLUTANTS).join(hours.select("time", *POLLUTANTS), on="time")
    found, samples, left_out = [], {}, {}
    for source, rows, variables in (("measured", hours, WEATHER), ("modelled", modelled, MODELLED)):
        candidates = [name for name in variables if name not in (*POLLUTANTS, "wind_direction")]
        try:
            rows, names = complete_hours(with_direction(rows), [*candidates, *DIRECTION])
            pairs = dated(relate(rows, _without_copies(rows, names)), rows)
        except NoDataError as error:
            left_out[source] = str(error)
            continue
        found.append(pairs.with_columns(station=pl.lit(rows["station"][0]), source=pl.lit(source)))
        samples[source] = rows.sample(SAMPLED_HOURS, seed=0)
    if not found:
        raise NoDataError("; ".join(f"{source}: {why}" for source, why in left_out.items()))
    return DriversStudy(pl.concat(found), samples, left_out)


def relate(hours: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    """Every statistic for the weather variables `names`, which have no gaps in `hours`."""
    hours = hours.with_columns(hour=pl.col("time").dt.epoch("s") // 3600)
    with threadpool_limits(1):
        rows = [row for name in POLLUTANTS for row in _against_pollutant(hours.drop_nulls(name), names, name)]
        if not rows:
            raise NoDataError(f"no pollutant has {LEAST_HOURS} valid hours beside the weather")
        rows += [_pair(hours, one, other) for one, other in combinations(names, 2)]
    rank = pl.col("grey_grade").rank("min", descending=True).over("against")
    return pl.DataFrame(rows, infer_schema_length=None).fill_nan(None).with_columns(grey_rank=rank)


def _without_copies(hours: pl.DataFrame, names: Sequence[str]) -> list[str]:
    """A run may give one variable as a multiple of another. Holding either fixed would hide both."""
    r = np.atleast_2d(np.corrcoef(hours.select(names).to_numpy().T))
    return [name for index, name in enumerate(names) if not (np.abs(r[index, :index]) > _COPY_ABOVE).any()]


def _against_pollutant(hours: pl.DataFrame, names: Sequence[str], pollutant: str) -> Iterator[dict[str, Any]]:
    names = [name for name in names if hours[name].n_unique() > 1]
    if len(hours) < LEAST_HOURS or hours[pollutant].n_unique() < 2 or not names:
        return
    weather, y = hours.select(names).to_numpy(), hours[pollutant].to_numpy()
    partials = partial_correlations(weather, y, hours["hour"].to_numpy())
    for name, partial, grade in zip(names, partials, grey_grades(weather, y), strict=True):
        yield _pair(hours, name, pollutant) | {
            "partial": partial.r,
            "partial_effective_hours": partial.effective_hours,
            "partial_t": partial.t,
            "partial_p": partial.p,
            "grey_grade": grade,
        }


def _pair(hours: pl.DataFrame, variable: str, against: str) -> dict[str, Any]:
    x, y = (np.asarray(hours[name], dtype=float) for name in (variable, against))
    pearson = correlation(x, y, hours["hour"].to_numpy())
    return {
        "variable": variable,
        "against": against,
        "hours": len(hours),
        "pearson": pearson.r,
        "pearson_effective_hours": pearson.effective_hours,
        "pearson_p": pearson.p,
        "distance_correlation": distance_correlation(x, y),
    }
