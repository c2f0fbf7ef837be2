import math
from datetime import date, datetime
from fractions import Fraction

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aqcast.air import POLLUTANTS, daily_aqi, hourly_aqi
from aqcast.errors import SettingsError

CLEAN = {"so2": 5, "no2": 10, "pm10": 20, "pm25": 10, "o3": 30, "co": 0.4}


def day(on=date(2021, 6, 1), options=None, **values):
    frame = pl.DataFrame([{"station": "A", "date": on} | CLEAN | values])
    return daily_aqi(frame, **(options or {})).row(0, named=True)


def hour(on=datetime(2021, 6, 1, 8), **values):
    return hourly_aqi(pl.DataFrame([{"time": on} | CLEAN | values])).row(0, named=True)


def test_a_worked_day():
    row = day(so2=12, no2=66, co=0.8, o3=210, pm10=83, pm25=39)
    assert [row[f"iaqi_{name}"] for name in ("so2", "no2", "co", "o3", "pm10", "pm25")] == [12, 83, 20, 146, 67, 55]
    assert (row["aqi"], row["level"], row["primary_pollutants"], row["exceeding_pollutants"]) == (146, 3, "o3", "o3")


@pytest.mark.parametrize(
    ("pollutant", "value", "on", "iaqi"),
    [
        ("pm25", 36, date(2021, 1, 1), 52),
        ("pm25", 501, date(2021, 1, 1), 500),
        ("pm25", 1e30, date(2021, 1, 1), 500),
        ("pm25", 75, date(2026, 2, 28), 100),
        ("pm25", 75, date(2026, 3, 1), 114),
        ("pm25", 60.5, date(2026, 4, 1), 100),
        ("pm25", 61.5, date(2026, 4, 1), 102),
        ("co", 0.9, date(2021, 1, 1), 23),
        ("co", 2.2, date(2021, 1, 1), 55),
        ("co", 0.35, date(2021, 1, 1), 10),
        ("co", 0.45, date(2021, 1, 1), 10),
        ("so2", 150, date(2021, 1, 1), 100),
        ("so2", -999, date(2021, 1, 1), None),
        ("so2", math.nan, date(2021, 1, 1), None),
    ],
)
def test_known_indices(pollutant, value, on, iaqi):
    assert day(on, **{pollutant: value})[f"iaqi_{pollutant}"] == iaqi


def test_each_row_names_its_edition():
    assert day(date(2026, 2, 28))["standard"] == "HJ 633-2012"
    assert day(date(2026, 3, 1))["standard"] == "HJ 633-2026"
    assert day(date(2020, 1, 1), {"standard": "hj633-2026"}, pm25=75)["aqi"] == 114


def test_an_edition_cannot_be_picked_without_a_date():
    with pytest.raises(SettingsError, match="by date"):
        daily_aqi(pl.DataFrame([CLEAN]))


def test_ties_share_the_lead_and_clean_days_have_no_primary_pollutant():
    assert day(pm10=150, pm25=75)["primary_pollutants"] == "pm10+pm25"
    assert day(pm25=35)["primary_pollutants"] is None


def test_a_missing_pollutant_withholds_the_aqi_up_to_100():
    low = day(pm25=None, pm10=40)
    assert (low["aqi"], low["level"], low["iaqi_pm10"]) == (None, None, 40)
    assert day(pm25=None, pm10=190)["aqi"] == 120


def test_only_a_declared_station_is_exempt():
    assert day(options={"not_monitored": {"A": ["co"]}}, co=None)["aqi"] == 20
    assert day(options={"not_monitored": {"B": ["co"]}}, co=None)["aqi"] is None


def test_past_the_end_of_the_ozone_and_so2_rows():
    assert day(o3=900)["aqi"] == 300
    assert day(o3=900, o3_1h=1000)["aqi"] == 400
    assert day(date(2026, 5, 1), o3=900, o3_1h=1000)["aqi"] == 300
    assert hour(so2=900)["aqi"] == 200
    assert hour(so2=900, so2_24h=1600)["aqi"] == 300
    assert hour(datetime(2026, 5, 1), so2=900, so2_24h=1600)["aqi"] == 200


# Typed again from the standard, and worked in fractions.
STEPS = [0, 50, 100, 150, 200, 300, 400, 500]
DAILY = {
    "so2": [0, 50, 150, 475, 800, 1600, 2100, 2620],
    "no2": [0, 40, 80, 180, 280, 565, 750, 940],
    "pm10": [0, 50, 150, 250, 350, 420, 500, 600],
    "pm25": [0, 35, 75, 115, 150, 250, 350, 500],
    "o3": [0, 100, 160, 215, 265, 800],
    "co": [0, 2, 4, 14, 24, 36, 48, 60],
}
HOURLY = DAILY | {
    "so2": [0, 150, 500, 650, 800],
    "no2": [0, 100, 200, 700, 1200, 2340, 3090, 3840],
    "o3": [0, 160, 200, 300, 400, 800, 1000, 1200],
    "co": [0, 5, 10, 35, 60, 90, 120, 150],
}
PM_2026 = {"pm10": [0, 50, 120, 250, 350, 420, 500, 600], "pm25": [0, 35, 60, 115, 150, 250, 350, 500]}


def in_fractions(value, edges, decimals):
    value = round(value, decimals)
    for low, high, index_low, index_high in zip(edges, edges[1:], STEPS, STEPS[1:], strict=False):
        if value <= high:
            return math.ceil(index_low + Fraction(index_high - index_low, high - low) * (value - low))
    return STEPS[len(edges) - 1]


@given(st.lists(st.integers(0, 20_000) | st.integers(0, 900_000), min_size=6, max_size=6), st.booleans(), st.booleans())
def test_the_index_agrees_with_exact_fractions(twentieths, is_hourly, is_2026):
    values = {name: Fraction(n, 2000 if name == "co" else 20) for name, n in zip(POLLUTANTS, twentieths, strict=True)}
    table = (HOURLY if is_hourly else DAILY) | (PM_2026 if is_2026 else {})
    expected = {name: in_fractions(values[name], table[name], int(name == "co")) for name in POLLUTANTS}
    on = datetime(2026 if is_2026 else 2025, 6, 1)
    row = (hour if is_hourly else day)(on, **{name: float(value) for name, value in values.items()})
    assert {name: row[f"iaqi_{name}"] for name in POLLUTANTS} == expected
    assert row["aqi"] == max(expected.values())
    assert row["level"] == 1 + sum(row["aqi"] > top for top in (50, 100, 150, 200, 300))
