"""The page of `aqcast study weather`."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from aqcast.air.variables import WEATHER
from aqcast.report.bulletin.wording import badge, pollutant_names
from aqcast.report.pages import charts
from aqcast.report.pages.rendering import number, percent, render_page
from aqcast.report.pages.translation import Words
from aqcast.report.weather_wording import description, named_type, weather_heading
from aqcast.studies.weather_types import SECTORS, TOGETHER, WeatherStudy

_SPEED_COLOURS = ("#b9d5ec", "#5c9bd1", "#124f88")


def weather_page(studies: Mapping[str, WeatherStudy], language: str, standard: str, **values: Any) -> str:
    t = Words(language, "bulletin", "weather", "weather_types")
    stations = {station: _station(t, study, standard) for station, study in studies.items()}
    return render_page("weather_types.html", t, title=t("title"), stations=stations, **values)


def _station(t: Words, study: WeatherStudy, standard: str) -> dict[str, Any]:
    types = study.types.to_dicts()
    names = study.classes["variable"].unique(maintain_order=True).to_list()
    labels = [t("type", type=row["type"]) for row in types]
    weather = [weather_heading(t, name) for name in names]
    trials = study.trials.filter(variable=TOGETHER)
    has_roses = "wind_direction" in names and len(study.roses)
    return {
        "period": t(
            "period", hours=study.types["hours"].sum(), first=types[0]["first_date"], last=types[0]["last_date"]
        ),
        "lacking": t("comma").join(t(name) for name in WEATHER if name not in names),
        "headings": [t("type_heading"), t("share"), *weather, t("mean_aqi"), t("polluted"), t("primary")],
        "rows": [_row(t, row, names) for row in types],
        "agreement": _agreement(t, study.days),
        "spread": _spread(study.types, labels) if len(study.levels) else None,
        "levels": _levels(t, study.levels, labels, standard),
        "roses": [_named_rose(t, study.roses, row) for row in types if has_roses],
        "classes": [(weather_heading(t, name), _classes(t, study.classes.filter(variable=name))) for name in names],
        "trials": [(t(score), _trials(trials, score)) for score in ("sse", "davies_bouldin")],
    }


def _row(t: Words, row: dict[str, Any], names: list[str]) -> list[str | None]:
    weather = [number(row[name], 0 if name in ("humidity", "wind_direction") else 1) for name in names]
    pollution = [number(row["aqi_mean"]), percent(row["polluted_share"])]
    primary = pollutant_names(t, row["primary_pollutants"]) or None
    return [named_type(t, row), percent(row["share"]), *weather, *pollution, primary]


def _agreement(t: Words, days: pl.DataFrame) -> str:
    if days.is_empty():
        return t("no_runs")
    measured = pl.col("type")
    right, commonest = days.select(a=(measured == pl.col("run_type")).mean(), b=measured.unique_counts().max()).row(0)
    return t("agreement", days=len(days), share=percent(right), commonest=percent(commonest / len(days)))


def _spread(types: pl.DataFrame, labels: list[str]) -> charts.Chart:
    style = {"itemStyle": {"color": "#d5e4f1", "borderColor": charts.BLUE, "borderWidth": 1.5}, "boxWidth": [10, 44]}
    boxes = {"type": "boxplot", "name": "AQI", "data": charts.points(*types.select(r"^aqi_p\d+$"))}
    # The tooltip would call the whiskers the minimum and the maximum.
    return charts.plot(boxes | style, x=labels) | {"tooltip": {"show": False}}


def _levels(t: Words, levels: pl.DataFrame, labels: list[str], standard: str) -> charts.Chart:
    shares = levels.with_columns(share=100 * pl.col("hours") / pl.sum("hours").over("type")).sort("level", "type")
    series = []
    for (level,), rows in shares.group_by("level", maintain_order=True):
        name, colour, _ = badge(t, standard, level)
        at = [labels[one - 1] for one in rows["type"]]
        series.append(charts.bars(name, at, rows["share"], colour, stack="levels", barMaxWidth=44))
    chart = charts.plot(*series, x=labels)
    chart["yAxis"]["max"] = 100
    return chart


def _named_rose(t: Words, roses: pl.DataFrame, row: dict[str, Any]) -> tuple[str, str, charts.Chart]:
    return t("type", type=row["type"]), description(t, row["traits"]), _rose(t, roses, row["type"])


def _rose(t: Words, roses: pl.DataFrame, of_type: int) -> charts.Chart:
    own, floors, series = roses.filter(type=of_type), roses["above"].unique().sort().to_list(), []
    for floor, top, colour in zip(floors, [*floors[1:], None], _SPEED_COLOURS, strict=False):
        hours = dict(own.filter(above=floor)["sector", "hours"].rows())
        shares = [round(100 * hours.get(sector, 0) / (own["hours"].sum() or 1), 1) for sector in range(SECTORS)]
        name = f"{floor:g}–{top:g} m/s" if top else f"> {floor:g} m/s"
        polar = {"type": "bar", "coordinateSystem": "polar", "stack": "speeds", "barCategoryGap": "10%"}
        series.append(polar | {"name": name, "data": shares, "color": colour})
    compass = {"type": "category", "data": t("compass").split(), "startAngle": 90 + 180 / SECTORS}
    unseen = {"axisTick": {"show": False}, "axisLine": {"show": False}}
    return {
        "polar": {"radius": "72%", "center": ["50%", "46%"]},
        "angleAxis": compass | unseen | {"axisLabel": {"interval": 1}},
        "radiusAxis": unseen | {"splitNumber": 3, "axisLabel": {"fontSize": 10, "showMinLabel": False}, "z": 3},
        "legend": {"bottom": 0, "itemWidth": 16, "itemHeight": 9},
        "series": series,
    }


def _classes(t: Words, classes: pl.DataFrame) -> charts.Chart:
    centres = [number(centre, 1).replace(",", "") for centre in classes["centre"]]
    chart = charts.plot(charts.bars(t("mean_aqi"), centres, classes["aqi_mean"], charts.BLUE), x=centres)
    chart["xAxis"]["axisLabel"] = {"interval": 0, "fontSize": 11}
    return chart


def _trials(trials: pl.DataFrame, score: str) -> charts.Chart:
    chosen = trials.filter("chosen")
    dot = charts.dots("", chosen["k"], chosen[score], charts.ORANGE, symbolSize=13, z=5)
    chart = charts.plot(charts.line("", trials["k"], trials[score], charts.BLUE), dot, x_name="k")
    chart["xAxis"] |= {"min": 1, "max": len(trials), "interval": 1}
    chart["yAxis"]["scale"] = True
    return chart


def types_summary(types: pl.DataFrame) -> pl.DataFrame:
    """For the terminal."""
    share = pl.format("{}%", (100 * pl.col("share")).round().cast(pl.Int32))
    aqi = pl.col("aqi_mean").round().cast(pl.Int32).alias("mean AQI")
    return types.select("station", "type", "description", share.alias("hours"), aqi)
