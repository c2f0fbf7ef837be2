"""Turns a sheet into a table with our column names, types and units, one row for each of its rows."""

from dataclasses import dataclass

import polars as pl

from aqcast.air import units
from aqcast.air.hours import HOUR
from aqcast.air.variables import VARIABLES
from aqcast.sources.numbers import COMPASS_POINTS, read_numbers
from aqcast.sources.sheets import Sheet
from aqcast.sources.times import Labels, in_zone, read_labels
from aqcast.sources.vocabulary import AVERAGES, match_heading

_TEXT = ("station", "name", "city")
_WHEN = ("time", "date", "hour", "run_date")
_LARGEST_COORDINATE = {"latitude": 90, "longitude": 360}
# No station's usual CO is this many mg/m³, and none is this few µg/m³.
_MOST_USUAL_CO = 30


@dataclass(frozen=True)
class Table:
    """`frame` has `time` if the sheet is hourly and `date` if it is daily."""

    sheet: Sheet
    frame: pl.DataFrame
    positions: dict[str, int]


def read_table(sheet: Sheet, zone: str) -> Table:
    positions, stated_units = _match_header(sheet)
    columns = {}
    for name, position in positions.items():
        if name in _TEXT:
            columns[name] = _read_text(sheet, position)
        elif name not in _WHEN:
            columns[name] = _read_values(sheet, position, name, stated_units[name])
    if "run_date" in positions:
        columns["run_date"] = _read_dates(read_labels(sheet, positions["run_date"]), zone)
    series = pl.DataFrame({name: columns[name] for name in ("station", "run_date") if name in columns})
    if when := _read_when(sheet, positions, zone, series):
        name, columns[name], positions[name] = when
    frame = pl.DataFrame(columns)
    if "date" in frame.columns and "o3_8h" in frame.columns:
        frame = frame.rename({"o3": "o3_1h"} if {"o3"} == {"o3", "o3_1h"} & set(columns) else {}).with_columns(
            o3="o3_8h"
        )
        positions["o3"] = positions["o3_8h"]
    elif "time" in frame.columns and "o3_1h" in frame.columns and "o3" not in frame.columns:
        frame, positions["o3"] = frame.with_columns(o3="o3_1h"), positions["o3_1h"]
    return Table(sheet, frame, positions)


def _match_header(sheet: Sheet) -> tuple[dict[str, int], dict[str, str | None]]:
    positions: dict[str, int] = {}
    stated_units = {}
    for position, text in enumerate(sheet.header):
        if heading := match_heading(text):
            if heading.column in positions:
                twin = sheet.header[positions[heading.column]]
                raise sheet.fault(sheet.header_line, f"columns {twin!r} and {text!r} both mean {heading.column}")
            if heading.column in _WHEN and heading.unit:
                raise sheet.fault(sheet.header_line, f"column {text!r}: give the zone in each time, as in 08:00+08:00")
            positions[heading.column], stated_units[heading.column] = position, heading.unit
    return positions, stated_units


def _read_text(sheet: Sheet, position: int) -> pl.Series:
    return sheet.cells[str(position)].cast(pl.String, strict=False).str.strip_chars().replace("", None)


def _read_values(sheet: Sheet, position: int, name: str, unit: str | None) -> pl.Series:
    values = read_numbers(sheet, position, COMPASS_POINTS if name == "wind_direction" else None)
    variable, heading = AVERAGES.get(name, name), sheet.header[position]
    if name in _LARGEST_COORDINATE:
        sheet.refuse_first(values.abs() > _LARGEST_COORDINATE[name], position, f"is not a {name} in degrees")
    if variable not in VARIABLES:
        return values
    if unit is None:
        if variable == "co" and ((values > _MOST_USUAL_CO).sum() > values.count() / 2):
            cause = f"column {heading!r} has no unit, and its values cannot be mg/m³; name it 'co (ug/m3)'"
            raise sheet.fault(sheet.header_line, cause)
        return values
    if unit not in units.factors(variable):
        cause = f"column {heading!r} is in {unit!r}; {variable} can be in {', '.join(units.factors(variable))}"
        raise sheet.fault(sheet.header_line, cause)
    return pl.select(units.convert(pl.lit(values), variable, unit)).to_series()


def _read_when(
    sheet: Sheet, positions: dict[str, int], zone: str, series: pl.DataFrame
) -> tuple[str, pl.Series, int] | None:
    """Whether the rows are labelled by `time` or by `date`, the labels, and the column they came from."""
    position, hour = positions.get("time", positions.get("date")), positions.get("hour")
    if position is None:
        return None
    if "date" in positions and "time" in positions:
        is_clock = sheet.cells[str(position)].cast(pl.String).str.contains(r"^\d\d?(\D|$)[^-/]*$").all()
        position, hour = (positions["date"], position) if is_clock else (position, None)
    labels = read_labels(sheet, position, hour)
    at_midnight = (labels.wall == labels.wall.dt.truncate("1d")).all()
    if hour is None and position == positions.get("date") and at_midnight:
        return "date", labels.wall.dt.date(), position
    if not labels.has_clock and len(labels.wall):
        return "date", labels.wall.dt.date(), position

    times = in_zone(labels, zone, series)
    sheet.refuse_first(times.is_null(), position, f"does not exist in {zone}: the clocks skip it")
    off_the_hour = (times.dt.minute() != 0) | (times.dt.second() != 0)
    sheet.refuse_first(off_the_hour, hour or position, f"is not on the hour in {zone}")
    if labels.hour_24.any():
        # Hours that run from 1 to 24 are labelled by their end.
        hour_0 = (labels.wall.dt.hour() == 0) & ~labels.hour_24
        sheet.refuse_first(hour_0, hour or position, "is hour 0 in a file that also has hour 24")
        times = pl.select(pl.lit(times) - HOUR).to_series()
    return "time", times, position


def _read_dates(labels: Labels, zone: str) -> pl.Series:
    """A run's date: the later of the date written and the home's date at that moment, so never too early."""
    stated = (labels.wall - labels.offset).dt.replace_time_zone("UTC").dt.convert_time_zone(zone)
    return pl.select(pl.max_horizontal(stated.dt.date(), labels.wall.dt.date())).to_series()
