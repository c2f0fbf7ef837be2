"""Builds Apache ECharts options. A chart is a plain dict, so any other option can be merged in or written by hand."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any

Chart = dict[str, Any]
Values = Iterable[Any]

BLUE, ORANGE, INK, GREY, RED = "#1668b3", "#d9822b", "#26323f", "#98a2ad", "#c62828"
SEQUENTIAL = ("#f1f6fb", "#8fbbe0", BLUE)
DIVERGING = (BLUE, "#f7f7f7", RED)


def points(*columns: Values) -> list[list[Any]]:
    """Rows for a series, with short numbers. NaN becomes a gap, since JSON has none."""
    return [[_plain(value) for value in row] for row in zip(*columns, strict=True)]


def line(name: str, x: Values, y: Values, colour: str | None = None, dashed: bool = False, **options: Any) -> Chart:
    style = {"width": 2, "type": "dashed" if dashed else "solid"}
    return _series("line", name, points(x, y), colour) | {"symbolSize": 5, "lineStyle": style} | options


def hourly(name: str, start_ms: int, values: Sequence[float | None], colour: str) -> Chart:
    """A line of consecutive hours. page.js adds their times, which would be most of the page's size."""
    style = {"symbol": "none", "lineStyle": {"width": 1.3}, "hoursFrom": start_ms}
    return _series("line", name, [], colour) | style | {"data": values}


def band(name: str, x: Values, low: Values, high: Values, colour: str = BLUE) -> list[Chart]:
    """Two series that shade from `low` to `high`. Their axis must be of categories or times."""
    rows = points(x, low, high)
    widths = [[at, None if None in ends else _plain(ends[1] - ends[0])] for at, *ends in rows]
    unseen = {"stack": name, "stackStrategy": "all", "symbol": "none", "lineStyle": {"opacity": 0}, "silent": True}
    unseen |= {"tooltip": {"show": False}}
    shaded = {"areaStyle": {"opacity": 0.18}, "itemStyle": {"opacity": 0.25}}
    return [
        _series("line", name, [row[:2] for row in rows], colour) | unseen | {"itemStyle": shaded["itemStyle"]},
        _series("line", name, widths, colour) | unseen | shaded,
    ]


def bars(name: str, x: Values, y: Values, colour: str | None = None, **options: Any) -> Chart:
    return _series("bar", name, points(x, y), colour) | {"barMaxWidth": 28} | options


def dots(name: str, x: Values, y: Values, colour: str | None = None, **options: Any) -> Chart:
    return _series("scatter", name, points(x, y), colour) | {"symbolSize": 6} | options


def diagonal(top: float) -> Chart:
    """The line of perfect agreement."""
    return line("", [0, top], [0, top], GREY, symbol="none", silent=True, lineStyle={"width": 1, "type": "dashed"})


def plot(
    *series: Chart, x: str | Sequence[Any] = "value", x_name: str = "", y_name: str = "", legend: bool = True
) -> Chart:
    """Series on shared axes. `x` is "value", "time", "log", or the categories in order."""
    names = list(dict.fromkeys(one["name"] for one in series if one["name"]))
    has_legend = legend and len(names) > 1
    return {
        "grid": {"left": 0, "right": 8, "top": 10, "bottom": 30 if has_legend else 2, "outerBoundsMode": "same"},
        "legend": {"show": has_legend, "data": names, "bottom": 0, "type": "scroll", "itemWidth": 16, "itemHeight": 9},
        "tooltip": {"trigger": "item" if x in ("value", "log") else "axis"},
        "xAxis": _axis(x) | {"name": x_name, "nameLocation": "middle", "nameGap": 26},
        "yAxis": _axis("value") | {"name": y_name, "nameTextStyle": {"align": "left"}},
        "series": list(series),
    }


def heat_map(
    x: Values,
    y: Values,
    values: Values,
    limits: tuple[float, float],
    colours: Sequence[str] = SEQUENTIAL,
    labels: bool = True,
) -> Chart:
    """One cell for each x, y and value. Categories keep the order in which they first come."""
    cells = points(map(str, x), map(str, y), values)
    columns, rows = (list(dict.fromkeys(cell[side] for cell in cells)) for side in (0, 1))
    style = {"label": {"show": labels, "fontSize": 11}, "itemStyle": {"borderColor": "#fff", "borderWidth": 1}}
    return {
        "grid": {"left": 4, "right": 8, "top": 4, "bottom": 4},
        "tooltip": {},
        "xAxis": _axis(columns),
        "yAxis": _axis(rows) | {"inverse": True},
        "visualMap": {"show": False, "min": limits[0], "max": limits[1], "inRange": {"color": list(colours)}},
        "series": [{"type": "heatmap", "data": [cell for cell in cells if cell[2] is not None], **style}],
    }


def calendar(
    days: Values, values: Values, span: tuple[date, date], colours: Mapping[float, str], language: str
) -> Chart:
    """A cell for each day. `colours` maps each class's upper end to its colour; the last class is open."""
    tops = list(colours)
    ends = zip([None, *tops[:-1]], [*tops[:-1], None], colours.values(), strict=True)
    pieces = [
        {key: end for key, end in {"gt": above, "lte": top, "color": colour}.items() if end is not None}
        for above, top, colour in ends
    ]
    names = {"nameMap": language.upper(), "fontSize": 11}
    frame = {"range": span, "left": 26, "right": 4, "top": 22, "bottom": 4, "cellSize": "auto"}
    style = {"itemStyle": {"color": "#eef1f4", "borderColor": "#fff", "borderWidth": 2}, "splitLine": {"show": False}}
    labels = {"yearLabel": {"show": False}, "monthLabel": names, "dayLabel": names | {"firstDay": 1}}
    cells = [cell for cell in points(days, values) if cell[1] is not None]
    return {
        "tooltip": {"formatter": "{c}"},
        "visualMap": {"show": False, "type": "piecewise", "pieces": pieces},
        "calendar": frame | style | labels,
        "series": [
            {"type": "heatmap", "coordinateSystem": "calendar", "data": cells, "itemStyle": {"borderColor": "#fff"}}
        ],
    }


def _series(kind: str, name: str, data: list[list[Any]], colour: str | None) -> Chart:
    return {"type": kind, "name": name, "data": data} | ({"color": colour} if colour else {})


def _axis(kind: str | Sequence[Any]) -> Chart:
    scale = {"type": kind} if isinstance(kind, str) else {"type": "category", "data": list(kind)}
    return scale | {"axisLabel": {"hideOverlap": True}, "splitLine": {"lineStyle": {"color": "#e9edf1"}}}


def _plain(value: Any) -> Any:
    if hasattr(value, "item"):  # a NumPy scalar
        value = value.item()
    if not isinstance(value, float):
        return value
    if not math.isfinite(value):
        return None
    short = round(value, 1) if abs(value) >= 100 else float(f"{value:.3g}")
    return int(short) if short.is_integer() else short
