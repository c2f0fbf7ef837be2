from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aqcast.air.clock import local_date, local_hour
from aqcast.air.hours import every_hour

# Santiago's clocks skip midnight on 8 September 2024, and Kathmandu is three quarters of an hour off UTC's.
ZONES = st.sampled_from(["Asia/Shanghai", "America/Santiago", "Asia/Kathmandu", "Australia/Lord_Howe"])
START = datetime(2024, 9, 5, tzinfo=UTC)


def moments(steps, unit, zone):
    return pl.Series("time", [START + step * unit for step in steps]).dt.convert_time_zone(zone)


@given(ZONES, st.integers(1, 14))
def test_local_dates_and_hours_are_those_of_the_time_zone(zone, minutes):
    frame = (
        moments(range(0, 60 * 24 * 35, minutes), timedelta(minutes=1), zone)
        .append(pl.Series([None], dtype=pl.Datetime("us", zone)))
        .to_frame()
    )
    time = pl.col("time")
    assert frame.select(a=local_date(time), b=local_hour(time)).equals(frame.select(a=time.dt.date(), b=time.dt.hour()))


@given(ZONES, st.lists(st.tuples(st.sampled_from("BAC"), st.integers(0, 150)), min_size=1, unique=True))
def test_every_hour_of_each_stations_days_appears_once_in_order_with_its_value(zone, cells):
    names, steps = zip(*cells, strict=True)
    hours = pl.DataFrame({"station": names, "time": moments(steps, timedelta(hours=1), zone), "pm25": steps})
    date, every = pl.col("time").dt.date(), moments(range(-30, 180), timedelta(hours=1), zone).to_frame()
    expected = (
        hours.group_by("station")
        .agg(first=date.min(), last=date.max())
        .join(every, how="cross")
        .filter(date.is_between("first", "last"))
        .join(hours, on=["station", "time"], how="left")
        .select(hours.columns)
        .sort("station", "time")
    )
    assert every_hour(hours).equals(expected)
    assert every_hour(expected).equals(expected)
    with pytest.raises(ValueError, match="only once"):
        every_hour(pl.concat([hours, hours.head(1)]))
