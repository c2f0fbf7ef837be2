"""The air quality index of HJ 633."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import polars as pl

from aqcast.air.arithmetic import round_to_steps
from aqcast.air.frames import joined_names, with_floats
from aqcast.air.standards import BY_DATE, INDEX_STEPS, LEVEL_TOPS, POLLUTED_ABOVE, PRIMARY_ABOVE, Edition, editions
from aqcast.air.variables import DECIMALS, POLLUTANTS
from aqcast.errors import SettingsError

IAQI_COLUMNS = tuple(f"iaqi_{pollutant}" for pollutant in POLLUTANTS)
AQI_COLUMNS = ("aqi", "level", "primary_pollutants", "standard", *IAQI_COLUMNS, "exceeding_pollutants")
EVERY_STATION = "*"

# The pollutants that each station does not monitor at all.
NotMonitored = Mapping[str, Collection[str]]


def daily_aqi(
    days: pl.DataFrame, standard: str = BY_DATE, not_monitored: NotMonitored | None = None, date: str = "date"
) -> pl.DataFrame:
    """Add AQI_COLUMNS to daily concentrations, where `o3` is the highest 8-hour mean.

    The `date` column picks the edition. An optional `o3_1h` stands in above 800 under HJ 633-2012.
    """
    return _with_aqi(days, standard, not_monitored or {}, date, hourly=False)


def hourly_aqi(
    hours: pl.DataFrame, standard: str = BY_DATE, not_monitored: NotMonitored | None = None, time: str = "time"
) -> pl.DataFrame:
    """Add AQI_COLUMNS to 1-hour concentrations.

    The `time` column picks the edition. An optional `so2_24h` stands in above 800 under HJ 633-2012.
    """
    return _with_aqi(hours, standard, not_monitored or {}, time, hourly=True)


@dataclass(frozen=True)
class AqiRules:
    """The standard that a home uses, and what its stations are exempt from."""

    standard: str = BY_DATE
    not_monitored: NotMonitored = field(default_factory=dict)

    def daily(self, days: pl.DataFrame, date: str = "date") -> pl.DataFrame:
        return daily_aqi(days, self.standard, self.not_monitored, date)

    def hourly(self, hours: pl.DataFrame) -> pl.DataFrame:
        return hourly_aqi(hours, self.standard, self.not_monitored)

    def for_cities(self, stations: pl.DataFrame) -> "AqiRules":
        """Rules for rows whose `station` is a city: exempt from what all its stations are exempt from."""
        exempt = {name: is_exempt(name, self.not_monitored) for name in POLLUTANTS}
        cities = stations.drop_nulls("city").with_columns(**exempt).group_by("city").agg(pl.col(POLLUTANTS).all())
        by_city = {row["city"]: [name for name in POLLUTANTS if row[name]] for row in cities.iter_rows(named=True)}
        return AqiRules(self.standard, by_city)


def level(aqi: pl.Expr) -> pl.Expr:
    return (pl.sum_horizontal([aqi > top for top in LEVEL_TOPS], ignore_nulls=False) + 1).cast(pl.Int8)


def _with_aqi(frame: pl.DataFrame, standard: str, exempt: NotMonitored, when: str, hourly: bool) -> pl.DataFrame:
    in_force = editions(standard)
    if len(in_force) > 1 and (when not in frame.columns or frame[when].has_nulls()):
        raise SettingsError(f"{standard} picks its edition by date: give every row a {when!r}, or name an edition")

    def by_edition(value: Callable[[Edition], pl.Expr]) -> pl.Expr:
        chosen = value(in_force[0])
        for later in in_force[1:]:
            chosen = pl.when(pl.col(when).dt.date() >= later.since).then(value(later)).otherwise(chosen)
        return chosen

    measures = [*POLLUTANTS, "o3_1h", "so2_24h"]
    iaqis = {pollutant: pl.col(name) for pollutant, name in zip(POLLUTANTS, IAQI_COLUMNS, strict=True)}
    largest, aqi = pl.max_horizontal(IAQI_COLUMNS), pl.col("aqi")
    complete = pl.all_horizontal(iaqi.is_not_null() | is_exempt(name, exempt) for name, iaqi in iaqis.items())
    exceeding = joined_names({name: iaqi > POLLUTED_ABOVE for name, iaqi in iaqis.items()})
    index = (
        with_floats(frame, measures)
        .lazy()
        .with_columns(round_to_steps(pl.col(name), DECIMALS.get(name, 0)).alias(name) for name in measures)
        .with_columns(
            by_edition(lambda edition: _iaqi(pollutant, edition, hourly)).alias(name)  # noqa: B023
            for pollutant, name in zip(POLLUTANTS, IAQI_COLUMNS, strict=True)
        )
        .with_columns(aqi=pl.when(complete | (largest > POLLUTED_ABOVE)).then(largest))
        .with_columns(
            level=level(aqi),
            primary_pollutants=joined_names({p: (iaqi == aqi) & (aqi > PRIMARY_ABOVE) for p, iaqi in iaqis.items()}),
            standard=by_edition(lambda edition: pl.lit(edition.name)),
            exceeding_pollutants=by_edition(lambda e: exceeding if e.lists_exceeding else pl.lit(None, pl.String)),
        )
        .select(AQI_COLUMNS)
        .collect()
    )
    return frame.with_columns(index.get_columns())


def _iaqi(pollutant: str, edition: Edition, hourly: bool) -> pl.Expr:
    own, other = (edition.hourly, edition.daily) if hourly else (edition.daily, edition.hourly)
    steps, decimals = pl.col(pollutant), DECIMALS[pollutant]
    index = _look_up(steps, own[pollutant], decimals)
    if edition.has_stand_ins and len(own[pollutant]) < len(INDEX_STEPS):
        stand_in = _look_up(pl.col("so2_24h" if hourly else "o3_1h"), other[pollutant], decimals)
        return pl.when(steps > own[pollutant][-1]).then(stand_in.fill_null(index)).otherwise(index)
    return index


def _look_up(steps: pl.Expr, breakpoints: tuple[float, ...], decimals: int) -> pl.Expr:
    table = iaqi_table(breakpoints, decimals)
    return pl.lit(pl.Series(table)).gather(pl.when(steps >= 0).then(steps.clip(upper_bound=len(table) - 1)))


@cache
def iaqi_table(breakpoints: tuple[float, ...], decimals: int) -> np.ndarray:
    """The IAQI of every rounded concentration, interpolated in integers and rounded up."""
    edges = [round(edge * 10**decimals) for edge in breakpoints]
    table = [0]
    for low, high, index_low, index_high in zip(edges, edges[1:], INDEX_STEPS, INDEX_STEPS[1:], strict=False):
        width, rise = high - low, index_high - index_low
        table += [index_low + (rise * step + width - 1) // width for step in range(1, width + 1)]
    return np.array(table, dtype=np.int16)


def is_exempt(pollutant: str, not_monitored: NotMonitored) -> pl.Expr:
    stations = [station for station, pollutants in not_monitored.items() if pollutant in pollutants]
    if not stations or EVERY_STATION in stations:
        return pl.lit(bool(stations))
    return pl.col("station").is_in(stations)
