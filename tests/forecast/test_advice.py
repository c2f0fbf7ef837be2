from datetime import date, timedelta

import polars as pl
import pytest

from aqcast.forecast.advice import judge_rules
from aqcast.settings import Advice

ISSUE = date(2024, 1, 10)


@pytest.mark.parametrize(
    ("observed", "forecast", "verdict", "starts"),
    [
        ([], [80, 201, 250, 90], "met", 1),
        ([], [250, 200, 250, 90], "not met", None),
        ([], [80, 90, 100, 250], "too short", 3),
        ([], [250, None, 90, 90], "too short", 0),
        ([], [None, None], "too short", None),
        ([90, 210, 260], [220, 90, 90, 90], "met", -2),
        ([210, 260], [90, 90, 90, 90], "not met", None),
    ],
)
def test_above_200_on_two_days_running(observed, forecast, verdict, starts):
    def days(values, first, column):
        dates = pl.Series([first + timedelta(days=n) for n in range(len(values))], dtype=pl.Date)
        return pl.DataFrame({column: dates, "aqi": pl.Series(values, dtype=pl.Int16)}).with_columns(city=pl.lit("X"))

    # What was later observed on the issue date itself must not count.
    seen = days([*observed, 500], ISSUE - timedelta(days=len(observed)), "date")
    rows = days(forecast, ISSUE, "target_date").with_columns(issue_date=ISSUE)
    judged = judge_rules(rows, seen, [Advice(name="yellow", above=200, days=2)], "city")
    assert judged.select("verdict", "first_date").rows() == [
        (verdict, None if starts is None else ISSUE + timedelta(days=starts))
    ]
