import polars as pl
import pytest

from aqcast.air import POLLUTANTS
from aqcast.forecast.gate import judge


@pytest.mark.parametrize(
    ("changes", "outcome"),
    [
        ({}, "accepted"),
        ({"persistence": [1.2] * 6}, "accepted"),
        ({"persistence": [1.3] * 6}, "rejected"),
        ({"issued": [1.2] * 6}, "rejected"),
        ({"raw": [2.0] + [0.7] * 5}, "accepted"),
        ({"raw": [2.0] + [0.7] * 5, "persistence": [1.6] + [0.7] * 5}, "rejected"),
        ({"issued": [1.6] + [1.0] * 5}, "rejected"),
    ],
)
def test_the_limits(changes, outcome):
    ratios = {"raw": [0.5] * 6, "persistence": [0.8] * 6, "issued": [1.02] * 6} | changes
    figures = pl.DataFrame({"pollutant": POLLUTANTS, **ratios}).unpivot(
        index="pollutant", variable_name="rival", value_name="ratio"
    )
    assert judge(figures).outcome == outcome
