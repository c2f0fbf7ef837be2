"""The layouts that monitoring networks publish, each told by its header, with its own units and hour convention."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import polars as pl

from aqcast.air.variables import MEASURED
from aqcast.source_settings import Source
from aqcast.sources.numbers import read_values
from aqcast.sources.sheets import LINE, Sheet, by_position
from aqcast.sources.vocabulary import bare, match_heading, match_unit

_CNEMC = Source(timezone="Asia/Shanghai", hour_label="end")


@dataclass(frozen=True)
class Layout:
    name: str
    signs: set[str]
    source: Source
    reshape: Callable[[Sheet], Sheet] | None = None


def in_plain_layout(sheet: Sheet) -> Sheet:
    """A sheet with a column for each variable, which knows what its network takes for granted."""
    names = {bare(name) for name in sheet.header}
    headings = (match_heading(name, sheet.source.columns) for name in sheet.header)
    has_variables = any(heading and heading.column in MEASURED for heading in headings)
    for layout in LAYOUTS:
        # A table that already has a column for a variable is not one of the long layouts.
        if layout.signs <= names and not (layout.reshape and has_variables):
            sheet = replace(sheet, source=sheet.source.over(layout.source)).noting(f"read as {layout.name}")
            return layout.reshape(sheet) if layout.reshape else sheet
    return sheet


def _position(sheet: Sheet, name: str) -> int:
    return [bare(text) for text in sheet.header].index(name)


def _column(sheet: Sheet, name: str) -> pl.Expr:
    return pl.col(str(_position(sheet, name)))


def _variable(name: pl.Expr, names: pl.Series) -> pl.Expr:
    """The variable that each name means, if it is one that we keep."""
    headings = {text: match_heading(text) for text in names.drop_nulls().unique()}
    known = {text: heading.column for text, heading in headings.items() if heading and heading.column in MEASURED}
    return name.replace_strict(known, default=None, return_dtype=pl.String)


def _spread(sheet: Sheet, rows: pl.DataFrame, keys: list[str]) -> Sheet:
    """From a row for each `variable` and `value` to a column for each variable. A row's line is that of its first."""
    variables = rows["variable"].drop_nulls().unique(maintain_order=True).to_list()
    values = [pl.col("value").filter(pl.col("variable") == name).last().alias(name) for name in variables]
    table = rows.drop_nulls("variable").group_by(keys, maintain_order=True).agg(pl.first(LINE), *values)
    return replace(sheet, header=[*keys, *variables], cells=by_position(table))


def _from_archive(sheet: Sheet) -> Sheet:
    """A row for each hour and quantity, and a column for each station or city."""
    labels = {name: _position(sheet, name) for name in ("date", "hour", "type")}
    places = {str(at): name for at, name in enumerate(sheet.header) if at not in labels.values() and name}
    cells = sheet.cells.with_columns(variable=_variable(_column(sheet, "type"), sheet.cells[str(labels["type"])]))
    rows = (
        cells.drop_nulls("variable")
        .select(
            LINE, "variable", pl.col(places).cast(pl.String), date=_column(sheet, "date"), hour=_column(sheet, "hour")
        )
        .unpivot(list(places), index=[LINE, "variable", "date", "hour"], variable_name="station")
        .drop_nulls("value")
        .with_columns(pl.col("station").replace_strict(places))
    )
    return _spread(sheet, rows, ["station", "date", "hour"])


def _from_openaq(sheet: Sheet) -> Sheet:
    """A row for each value, with its own parameter and unit."""
    parameter, unit, value = (_position(sheet, name) for name in ("parameter", "units", "value"))
    cells = sheet.cells.with_columns(variable=_variable(pl.col(str(parameter)), sheet.cells[str(parameter)]))
    converted = [cells.clear().with_columns(value=pl.lit(None, pl.Float64))]
    for (variable, stated), rows in cells.drop_nulls("variable").group_by("variable", str(unit)):
        part = replace(sheet, cells=rows, header_line=rows[LINE][0])
        converted.append(
            rows.with_columns(value=read_values(part, value, variable, match_unit(stated or "") or str(stated)))
        )
    labels = {"station": "location", "time": "datetime", "latitude": "lat", "longitude": "lon"}
    rows = pl.concat(converted).sort(LINE)
    rows = rows.select(LINE, "variable", "value", **{ours: _column(sheet, theirs) for ours, theirs in labels.items()})
    others = sorted(set(cells.filter(pl.col("variable").is_null())[str(parameter)].drop_nulls()))
    sheet = replace(sheet, source=sheet.source.model_copy(update={"units": {}}))
    return _spread(sheet.noting(f"ignored parameters: {', '.join(others)}") if others else sheet, rows, list(labels))


LAYOUTS = (
    Layout("a CNEMC station feed", {"timepoint", "stationcode"}, _CNEMC),
    Layout("a CNEMC station feed", {"date", "hour", "watchpoint", "primarypollution"}, _CNEMC),
    Layout("the china_sites or china_cities archive", {"date", "hour", "pm2524h", "o38h24h"}, _CNEMC),
    Layout(
        "the OpenAQ archive",
        {"location", "datetime", "lat", "lon", "parameter", "units", "value"},
        Source(hour_label="end"),
        _from_openaq,
    ),
    Layout(
        "UCI Beijing",
        {"year", "month", "day", "hour", "pres", "dewp", "wspm"},
        Source(timezone="Asia/Shanghai", units={"co": "µg/m³"}),
    ),
    Layout("the china_sites or china_cities archive", {"date", "hour", "type"}, _CNEMC, _from_archive),
)
