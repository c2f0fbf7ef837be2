from datetime import date
from pathlib import Path

from aqcast.air import daily_values
from aqcast.sources.deliveries import read_deliveries
from builders import context


def read(rows, **source):
    return read_deliveries(Path("given.csv"), f"station,time,pm25\n{rows}".encode(), context(**source))[0].frame


def test_an_hour_ending_midnight_belongs_to_the_day_before():
    rows = "".join(f"A,2021-01-01 {hour:02}:00,10\n" for hour in range(1, 24)) + "A,2021-01-02 00:00,34\n"
    assert daily_values(read(rows, hour_label="end")).select("date", "pm25").rows() == [(date(2021, 1, 1), 11)]


def test_minus_999_between_readings_is_missing():
    rows = "".join(f"A,2021-01-01 0{hour}:00,{value}\n" for hour, value in enumerate([20, -999, 40]))
    assert read(rows)["pm25"].to_list() == [20, None, 40]
