"""The page of `aqcast study drivers`."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from aqcast.report.bulletin.wording import LABELS, SHOWN, with_unit
from aqcast.report.pages import charts
from aqcast.report.pages.rendering import number, render_page
from aqcast.report.pages.translation import Words
from aqcast.report.weather_wording import weather_heading
from aqcast.studies.drivers import DriversStudy

_MOST_SCATTERS = 6
_CLOSELY_RELATED = 0.5
_LIGHT_DIVERGING = ("#5c9bd1", "#f7f7f7", "#e2706b")


def drivers_page(studies: Mapping[str, DriversStudy], language: str, **values: Any) -> str:
    t = Words(language, "weather", "drivers")
    stations = {
        station: {source: _source(t, study, source) for source in ("measured", "modelled")}
        for station, study in studies.items()
    }
    found = {name for study in studies.values() for name in study.pairs["against"]}
    pollutants = {name: LABELS[name] for name in SHOWN if name in found}
    return render_page("drivers.html", t, title=t("title"), stations=stations, pollutants=pollutants, **values)


def _source(t: Words, study: DriversStudy, source: str) -> dict[str, Any] | None:
    if source not in study.samples:
        return None
    pairs, sample = study.pairs.filter(source=source), study.samples[source]
    by_pollutant = {name: rows for name in SHOWN if len(rows := pairs.filter(against=name))}
    against, among = pl.concat(by_pollutant.values()), pairs.filter(~pl.col("against").is_in(SHOWN))
    among = among.with_columns(variable="against", against="variable")
    variables = against["variable"].n_unique()
    return {
        "period": t("period", hours=pairs["hours"].max(), first=pairs["first_date"][0], last=pairs["last_date"][0]),
        "height": 40 + 27 * variables,
        "width": 120 + 50 * variables,
        "sampled": len(sample),
        "against": [(t("pearson"), _map(t, against, "pearson")), (t("partial_title"), _map(t, against, "partial"))],
        "among": [
            (t(title), _map(t, among, column, slant=30))
            for title, column in (("pearson", "pearson"), ("distance", "distance_correlation"))
            if len(among)
        ],
        "details": {name: _details(t, rows, sample, name) for name, rows in by_pollutant.items()},
    }


def _map(t: Words, pairs: pl.DataFrame, column: str, slant: int = 0) -> charts.Chart:
    x, y = ([LABELS.get(name) or t(name) for name in pairs[side]] for side in ("against", "variable"))
    chart = charts.heat_map(x, y, pairs[column].round(2), (-1, 1), _LIGHT_DIVERGING)
    chart["xAxis"]["axisLabel"] = {"interval": 0, "rotate": slant}
    return chart


def _details(t: Words, pairs: pl.DataFrame, sample: pl.DataFrame, pollutant: str) -> dict[str, Any]:
    pairs, sample = pairs.sort("distance_correlation", descending=True), sample.drop_nulls(pollutant)
    scatters = []
    for name in pairs["variable"].head(_MOST_SCATTERS):
        dots = charts.dots("", sample[name], sample[pollutant], charts.BLUE, symbolSize=4, itemStyle={"opacity": 0.45})
        chart = charts.plot(dots, x_name=weather_heading(t, name))
        chart["xAxis"]["scale"] = True
        chart["yAxis"]["axisLine"] = {"onZero": False}
        scatters.append((with_unit(pollutant), chart))
    return {"rows": [_row(t, row) for row in pairs.to_dicts()], "scatters": scatters}


def _row(t: Words, row: dict[str, Any]) -> list[str]:
    return [
        t(row["variable"]),
        number(row["pearson"], 2),
        _p_value(row["pearson_p"]),
        number(row["partial"], 2),
        number(row["partial_t"], 1),
        _p_value(row["partial_p"]),
        number(row["partial_effective_hours"]),
        "▲\u00a0" * (row["grey_grade"] > _CLOSELY_RELATED) + number(row["grey_grade"], 2),
        number(row["grey_rank"]),
        number(row["distance_correlation"], 2),
    ]


def _p_value(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else number(p, 3)


def drivers_summary(pairs: pl.DataFrame) -> pl.DataFrame:
    """For the terminal: the variable with the largest partial correlation, by station and pollutant."""
    ranked = pairs.drop_nulls("partial").sort(pl.col("partial").abs(), descending=True)
    text = pl.format("{} {}", "variable", pl.col("partial").round(2))
    best = ranked.unique(["station", "against", "source"], keep="first").sort("station", "against", "source")
    named = best.select("station", "source", pollutant=pl.col("against").replace(LABELS), text=text)
    return named.pivot("source", values="text")
