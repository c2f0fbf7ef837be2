"""The real samples in ../shared, and the checks on their worst air."""

from datetime import date
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from aqcast.air import daily_values, valid_values
from aqcast.air.frames import READINGS
from aqcast.expectations.checks import check_readings
from aqcast.settings import Checks
from aqcast.sources.deliveries import read_deliveries
from builders import at, context, same_city, workbook


def read(path, content=None, **source):
    return read_deliveries(Path(path), content or path.read_bytes(), context(**source))


@pytest.mark.parametrize(
    ("name", "rows", "first"),
    [
        (
            "beijing/PRSA_Data_Aotizhongxin_20130301-20170228.csv",
            35064,
            {"time": at(date(2013, 3, 1), 0), "co": 0.3, "wind_direction": 337.5, "humidity": 24},
        ),
        (
            "formats/china_cities_20190205.csv",
            8772,
            {"station": "七台河", "time": at(date(2019, 2, 4), 23), "pm25": 322, "pm10": None, "o3": 14},
        ),
        (
            "published-aqi/cnemc_2026_excerpt.csv",
            47,
            {"station": "1633A", "time": at(date(2026, 2, 28), 22), "pm25": 132},
        ),
        ("published-aqi/dalian_hourly.csv", 960, {"station": "甘井子", "time": at(date(2020, 4, 2), 7), "o3": 33}),
        ("published-aqi/dalian_daily.csv", None, {"station": "given", "date": date(2013, 12, 2), "o3": 26, "co": 1.5}),
        ("published-aqi/tianjin_daily.csv", None, {"date": date(2014, 1, 1), "pm25": 91, "so2": 123}),
        ("sensors-2019/reference.csv", None, {"time": at(date(2018, 11, 14), 10), "co": 0.756}),
        ("sensors-2019/sensor_hourly.csv", None, {"pm25": 46.32, "pressure": 1020.252, "humidity": 61}),
    ],
)
def test_each_sample_loads_with_the_right_values(shared, name, rows, first):
    path = shared / "data" / name
    frame = read(path, station=None if rows else "given")[0].frame
    assert len(frame) == (rows or len(pl.read_csv(path, infer_schema=False)))
    assert frame.select(list(first)).row(0, named=True) == first


def test_the_contest_files_read_the_same_from_gbk_and_from_a_workbook(shared):
    sheets, clean = {}, []
    for path in sorted((shared / "data" / "contest-2021").glob("A_*.csv")):
        head = path.read_text(encoding="utf-8").splitlines()[:1500]
        head[3] = head[3].rpartition(",")[0] + ","
        text = "\n".join(head)
        clean.append(read(path, text.encode())[0].frame)
        for content in (text.encode("gb18030"), text.encode("gbk", errors="replace")):
            assert read(path, content)[0].frame.equals(clean[-1])
        typed = pl.read_csv(text.encode(), try_parse_dates=True, infer_schema_length=None)
        sheets[path.stem] = [typed.columns, *(["—" if cell is None else cell for cell in row] for row in typed.rows())]
    for delivery, expected in zip(read("A.xlsx", workbook(**sheets)), clean, strict=True):
        assert_frame_equal(delivery.frame, expected, rel_tol=0, abs_tol=1e-8)


def test_beijing_keeps_its_severe_days(shared):
    readings = pl.concat(read(path)[0].frame for path in (shared / "data" / "beijing").glob("*.csv"))
    checked = valid_values(readings, check_readings(readings, same_city("none"), Checks()), READINGS.keys)
    days = daily_values(readings).with_columns(checked=daily_values(checked)["pm25"]).filter(pl.col("pm25") > 250)
    assert days.group_by("station").agg(kept=(pl.col("checked") > 250).fill_null(False).mean())["kept"].min() >= 0.98


@pytest.mark.parametrize("pattern", ["china_cities_*.csv", "china_cities_*05.csv"])
def test_new_year_fireworks_are_not_faults(shared, pattern):
    readings = pl.concat(read(path)[0].frame for path in (shared / "data" / "formats").glob(pattern))
    flags = check_readings(readings, same_city("none"), Checks())
    night = flags.filter(pl.col("time").is_between(at(date(2019, 2, 4), 23), at(date(2019, 2, 5), 6)))
    assert readings.filter(pl.col("pm25") > 500).height > 50
    smoke = night.filter(pl.col("variable").is_in(["pm25", "pm10", "so2"]), pl.col("value") > 75)
    # What remains is one city's PM10 at a third of its PM2.5, whose peak is kept.
    assert smoke.select("variable", "value", "rule").rows() == [("pm10", 111, "pm_ratio")]
