from datetime import date

import polars as pl
import pytest

from aqcast.air.aqi import AqiRules
from aqcast.errors import SettingsError
from aqcast.forecast.amending import Change, changed

VALUES = {"so2": 5.0, "no2": 10.0, "pm10": 40.0, "pm25": 20.0, "o3": 50.0, "co": 0.5}
ROW = pl.DataFrame([{"station": "A", "target_date": date(2021, 7, 14), **VALUES}])


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (Change({"pm25": 180}), (180, 180, 230)),
        (Change({"pm10": 12}), (12, 12, 25)),
        (Change(aqi=160, primary="pm25"), (122, 122, 160)),
    ],
)
def test_pm25_never_ends_above_pm10(change, expected):
    assert changed(ROW, change, AqiRules(), {}).select("pm25", "pm10", "aqi").row(0) == expected


def test_both_sizes_the_wrong_way_round_are_refused():
    with pytest.raises(SettingsError, match="cannot be above PM10"):
        changed(ROW, Change({"pm25": 180, "pm10": 60}), AqiRules(), {})
