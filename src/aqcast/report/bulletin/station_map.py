"""The stations by level, to scale. There is no base map, since that would have to come from outside."""

import math
from collections.abc import Mapping
from itertools import combinations
from typing import NamedTuple

import polars as pl

from aqcast.report.bulletin.outlook import Row
from aqcast.report.pages.charts import INK, Chart

KM_PER_DEGREE = 111.2
MOST_LABELS = 30
# As a share of the map's width.
CROWDED = 0.08


class StationMap(NamedTuple):
    chart: Chart
    width_km: float
    left_out: int


class Positions:
    def __init__(self, stations: pl.DataFrame) -> None:
        self._cities = dict(stations.select("station", "city").rows())
        self._globe, self._plane = (
            stations.select("station", *axes).drop_nulls().rows_by_key("station", unique=True)
            for axes in (("longitude", "latitude"), ("x_km", "y_km"))
        )

    def draw(self, cells: Mapping[str, Row]) -> StationMap | None:
        """Of the stations placed in degrees and those placed in km, whichever are more."""
        globe, plane = ({name: known[name] for name in cells if name in known} for known in (self._globe, self._plane))
        km = _projected(globe) if len(globe) > len(plane) else plane
        if not km:
            return None
        sides = list(zip(*km.values(), strict=True))
        width = max(1.7 * max(max(side) - min(side) for side in sides), 2)
        middles = [(max(side) + min(side)) / 2 for side in sides]
        x_axis, y_axis = ({"min": middle - width / 2, "max": middle + width / 2, "show": False} for middle in middles)
        few = len(km) <= MOST_LABELS
        labels = self._labels(km, width) if few else {}
        marks = [
            {
                "name": name,
                "value": [round(km[name][0], 2), round(km[name][1], 2), cells[name]["aqi"], labels.get(name, "")],
                "itemStyle": {"color": cells[name]["badge"].colour},
            }
            for name in sorted(km, key=lambda name: cells[name]["aqi"] or 0)
        ]
        series = {
            "type": "scatter",
            "data": marks,
            "dimensions": ["x", "y", "AQI", {"name": "label", "type": "ordinal"}],
            "encode": {"x": 0, "y": 1, "tooltip": [2]},
            "symbolSize": 17 if few else 7,
            "itemStyle": {"opacity": 1, "borderColor": INK, "borderWidth": 1 if few else 0.3},
            "label": {"show": few, "formatter": "{@label}", "position": "bottom", "color": INK, "fontSize": 11},
            "labelLayout": {"hideOverlap": True},
        }
        frame = {"show": True, "backgroundColor": "#f3f5f8", "borderWidth": 0}
        grid = frame | dict.fromkeys(("left", "right", "top", "bottom"), 0)
        chart = {"grid": grid, "tooltip": {}, "xAxis": x_axis, "yAxis": y_axis, "series": [series]}
        return StationMap(chart, width, len(cells) - len(km))

    def _labels(self, km: Mapping[str, tuple[float, float]], width: float) -> dict[str, str]:
        """The stations' names, or where several cities' stations crowd together, a name under each city."""
        southmost = {self._cities[name]: name for name in sorted(km, key=lambda name: -km[name][1])}
        is_crowded = any(math.dist(*pair) < CROWDED * width for pair in combinations(km.values(), 2))
        if is_crowded and len(southmost) > 1:
            return {name: city or "" for city, name in southmost.items()}
        return {name: name for name in km}


def _projected(degrees: Mapping[str, tuple[float, float]]) -> dict[str, tuple[float, float]]:
    shrink = math.cos(math.radians(sum(latitude for _, latitude in degrees.values()) / len(degrees)))
    return {name: (east * shrink * KM_PER_DEGREE, north * KM_PER_DEGREE) for name, (east, north) in degrees.items()}
