import polars as pl
import pytest

from aqcast.air.frames import STATIONS
from aqcast.air.neighbours import find_neighbours


def neighbours(**columns):
    return find_neighbours(STATIONS.conform(pl.DataFrame(columns), "UTC"), within_km=50)


def test_nearest_first_and_none_beyond_reach():
    found = neighbours(station=list("ABCD"), x_km=[0, 20, -5, 300], y_km=[0, 0, 0, 0], city=["X"] * 4)
    assert found.filter(station="A").select("neighbour", "east_km", "rank").rows() == [("C", -5, 0), ("B", 20, 1)]
    assert "D" not in found["station"]


def test_degrees_become_kilometres_across_the_date_line():
    found = neighbours(station=["A", "B"], latitude=[60.0, 60.1], longitude=[179.9, -179.9])
    assert found.filter(station="A").select("east_km", "north_km").row(0) == pytest.approx((11.1, 11.1), abs=0.05)


def test_without_coordinates_the_city_decides():
    assert neighbours(station=list("ABC"), city=["X", "X", None]).select("station", "neighbour").rows() == [
        ("A", "B"),
        ("B", "A"),
    ]


def test_a_large_city_without_coordinates_gives_each_station_the_first_five_others():
    found = neighbours(station=[f"{number:05}" for number in range(20_000)], city=["X"] * 20_000)
    assert len(found) == 5 * 20_000
    assert found.filter(station="00002")["neighbour"].cast(int).to_list() == [0, 1, 3, 4, 5]
