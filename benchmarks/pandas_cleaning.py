"""The rival of `cleaning`: the same rules, daily values and AQI in vectorised pandas.

Each variable is a table of hours by stations, which makes shifts, windows and neighbours whole-table operations.
"""

from functools import reduce

import numpy as np
import pandas as pd

from aqcast.air.faults import jumps, stuck
from aqcast.air.faults.episodes import EPISODE, OTHER_SIZE
from aqcast.air.standards import HJ_633_2012, INDEX_STEPS, LEVEL_TOPS
from aqcast.air.variables import DECIMALS, LOG_OFFSET, MEASURED, POLLUTANTS, VARIABLES
from aqcast.expectations.suites import FAR_FROM_ZERO

Tables = dict[str, pd.DataFrame]


def daily_aqi(readings: pd.DataFrame, neighbours: pd.DataFrame) -> pd.DataFrame:
    wide = readings.pivot(index="time", columns="station").asfreq("h")
    air = _possible({name: wide[name] for name in MEASURED})
    ranks = [pairs.set_index("station")["neighbour"] for _, pairs in neighbours.groupby("rank")]
    faults = _Faults(air, [rank.reindex(air["o3"].columns) for rank in ranks])
    flagged = {name: faults.jumped(name) | faults.stuck(name) for name in POLLUTANTS}
    for name, rows in faults.pm_ratios().items():
        flagged[name] |= rows
    return _with_aqi(_days(air | {name: air[name].mask(rows) for name, rows in flagged.items()}))


def _possible(air: Tables) -> Tables:
    zeros, reported = (sum(test(air[name]) for name in POLLUTANTS) for test in (lambda v: v == 0, pd.notna))
    air_is_blank = (zeros >= 4) | ((zeros == reported) & (zeros >= 2))
    weather_is_blank = (air["humidity"] == 0) | (air["pressure"] == 0)
    kept = {}
    for name, values in air.items():
        low, high = VARIABLES[name].limits
        is_gap = weather_is_blank
        if name in POLLUTANTS:
            is_gap = air_is_blank | (values.where(values != 0).ffill(limit=72) > FAR_FROM_ZERO[name])
        values = values.mask(((values == 0) & is_gap) | (values < low) | (values > high))
        kept[name] = values.clip(lower=0) if name in POLLUTANTS else values
    return kept


class _Faults:
    def __init__(self, air: Tables, ranks: list[pd.Series]) -> None:
        self.air, self.ranks = air, ranks
        self.log = {name: np.log(air[name] + LOG_OFFSET[name]) for name in POLLUTANTS}
        self.rise = {name: log.diff() for name, log in self.log.items()}
        self.fall = {name: log.diff(-1) for name, log in self.log.items()}
        self.sigma = {}
        for name, rise in self.rise.items():
            month = (rise.clip(-1, 1) ** 2).shift().rolling(720, min_periods=0)
            self.sigma[name] = np.sqrt((month.sum() + 24 * 0.2**2) / (month.count() + 24)).clip(lower=0.08)

    def nearby(self, table: pd.DataFrame) -> list[pd.DataFrame]:
        return [table.reindex(columns=rank).set_axis(table.columns, axis=1) for rank in self.ranks]

    def extreme_nearby(self, table: pd.DataFrame, pick: np.ufunc) -> pd.DataFrame:
        return reduce(pick, self.nearby(reduce(pick, [table.shift(), table, table.shift(-1)])))

    def jumped(self, name: str) -> pd.DataFrame:
        air, log, rise, fall = self.air, self.log[name], self.rise[name], self.fall[name]
        excursion = (np.sign(rise) * np.minimum(rise.abs(), fall.abs())).where(rise * fall > 0)
        sign, size, is_up = np.sign(excursion), excursion.abs(), excursion > 0

        def moved(other: str, direction: int = 1) -> pd.DataFrame:
            most = np.fmax(self.rise[other] * sign * direction, self.fall[other] * sign * direction)
            return most >= np.fmax(0.4 * size, 2 * self.sigma[other])

        halfway, highest = log - excursion / 2, self.extreme_nearby(log, np.fmax)
        confirmed = (is_up & (highest >= halfway)) | (~is_up & (self.extreme_nearby(log, np.fmin) <= halfway))
        confirmed |= is_up & (fall < 0.65 * rise)
        for other in self.nearby(excursion):
            confirmed |= other / excursion >= 0.5
        seen = reduce(np.logical_or, (moved(*companion) for companion in jumps.COMPANIONS[name].items()))
        if name == "so2":
            gains = (later - air[pm].shift() for pm in OTHER_SIZE for later in (air[pm], air[pm].shift(-1)))
            seen |= is_up & (reduce(np.fmax, gains) >= air[name].diff() / 3)
        if name in OTHER_SIZE:
            seen |= highest.isna() & moved(OTHER_SIZE[name])
        return (size / self.sigma[name] > 3) & ~confirmed & ~(seen & ~(moved("o3") & moved("no2")))

    def stuck(self, name: str) -> pd.DataFrame:
        values = self.air[name]
        held = values.ffill(limit=2)
        runs = (held != held.shift()).to_numpy().ravel("F").cumsum()
        lengths = np.bincount(runs)[runs].reshape(values.shape, order="F")
        steps, hours = zip(*stuck.STUCK_HOURS[name].items(), strict=True)
        longest = np.array(hours, dtype=float)[np.digitize(values * 10 ** DECIMALS[name], steps) - 1]
        highest = reduce(np.fmax, self.nearby(values))
        confirmed = highest >= values / 2
        if pm := OTHER_SIZE.get(name):
            confirmed |= highest.isna() & (self.air[pm] >= EPISODE[pm] / 2) & (self.air[pm].diff().abs() > 0)
        return values.notna() & (lengths >= longest) & ~((values >= EPISODE[name]) & confirmed)

    def pm_ratios(self) -> Tables:
        fine, coarse = self.air["pm25"], self.air["pm10"]

        def strayed(name: str) -> pd.DataFrame:
            others = self.nearby(self.log[name])
            mean = sum(other.fillna(0) for other in others) / sum(other.notna() for other in others)
            return self.log[name] - mean.fillna(self.log[name].where(fine <= coarse + 20).ffill(limit=72))

        coarse_fell, inverted = -strayed("pm10") > strayed("pm25"), fine / (coarse + 20) > 2
        witness = np.fmax(np.fmax(self.extreme_nearby(coarse, np.fmax), 1.6 * fine), 20)
        can_compare = (reduce(np.fmax, self.nearby(coarse)) + fine + coarse.shift(-1)).notna()
        alone = (coarse >= EPISODE["pm10"]) & can_compare & (coarse / witness > 5)
        return {"pm25": inverted & ~coarse_fell, "pm10": (inverted & coarse_fell) | alone}


def _days(air: Tables) -> pd.DataFrame:
    def mean(hours: pd.DataFrame) -> pd.DataFrame:
        days = hours.resample("D")
        return days.mean().where(days.count() >= 20)

    days = {name: mean(hours) for name, hours in air.items() if name not in ("o3", "wind_direction")}
    windows = air["o3"].rolling(8, min_periods=6).mean()[air["o3"].index.hour >= 7].resample("D")
    highest = windows.max()
    days |= {"o3": highest.where((windows.count() >= 14) | (highest > 160)), "o3_1h": air["o3"].resample("D").max()}
    east, north = (mean(air["wind_speed"] * part(np.radians(air["wind_direction"]))) for part in (np.sin, np.cos))
    days["wind_direction"] = np.degrees(np.arctan2(east, north)) % 360
    return pd.DataFrame({name: table.stack() for name, table in days.items()})


def _with_aqi(days: pd.DataFrame) -> pd.DataFrame:
    iaqis = pd.DataFrame(index=days.index)
    for name in POLLUTANTS:
        edges, rounded = HJ_633_2012.daily[name], days[name].round(9).round(DECIMALS[name])
        iaqis[name] = np.ceil(np.interp(rounded, edges, INDEX_STEPS[: len(edges)]).round(9))
    largest = iaqis.max(axis=1)
    aqi = largest.where(iaqis.notna().all(axis=1) | (largest > 100))
    is_primary = iaqis.eq(aqi.where(aqi > 50), axis=0)
    primary = is_primary.dot(iaqis.columns + "+").str.rstrip("+")
    return days.assign(aqi=aqi, level=pd.cut(aqi, [-1, *LEVEL_TOPS, np.inf], labels=False) + 1, primary=primary)
