import polars as pl

from aqcast.air import fill_gaps
from builders import hours


def filled(name, values, **options):
    return fill_gaps(hours(**{name: values}), **options).head(len(values))


def test_one_hour_takes_the_mean_of_its_neighbours_and_is_marked():
    assert filled("pm25", [20, None, 40]).select("pm25", "filled").rows() == [(20, None), (30, "pm25"), (40, None)]


def test_only_short_gaps_with_two_sides_are_filled():
    values = [None, 0, None, None, None, 4, None, None, None, None, 9, None]
    assert filled("pm25", values)["pm25"].to_list() == [None, 0, 1, 2, 3, 4, None, None, None, None, 9, None]


def test_lagrange_follows_a_curve_but_never_overshoots():
    assert filled("pm25", [1, 4, None, 16, 25], method="lagrange")["pm25"][2] == 9
    assert filled("pm25", [90, 1, None, 1, 90], method="lagrange")["pm25"][2] == 1
    assert filled("pm25", [4, None, 16], method="lagrange")["pm25"][1] == 10


def test_wind_direction_is_filled_across_north():
    assert filled("wind_direction", [350, None, 20])["wind_direction"][1] == 5


def test_stations_do_not_fill_each_other():
    two = pl.concat([hours("A", pm25=[1] * 23 + [None]), hours("B", pm25=[5] * 24)])
    assert fill_gaps(two)["filled"].count() == 0
