"""Reads an input file as one of the four kinds, telling which from its header."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import polars as pl

from aqcast.air.frames import DAILY_READINGS, READINGS, RUNS, STATIONS, Kind
from aqcast.air.variables import VARIABLES
from aqcast.errors import UnreadableFileError
from aqcast.sources.sheets import SUFFIXES, open_sheet
from aqcast.sources.tables import Table, read_table

EARLIEST = date(1980, 1, 1)
FURTHEST_AHEAD = timedelta(days=366)
LONGEST_RUN = timedelta(days=45)


@dataclass(frozen=True)
class Delivery:
    kind: Kind
    frame: pl.DataFrame
    ignored: list[str]


def files_in(paths: Iterable[Path]) -> list[Path]:
    """The files named, and the tables in the folders named, each folder's in the order of their names."""
    files = []
    for path in paths:
        if path.is_dir():
            files += sorted(file for file in path.rglob("*") if _is_table(file, path))
        else:
            files.append(path)
    return files


def _is_table(file: Path, folder: Path) -> bool:
    is_hidden = any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
    return file.suffix.lower() in SUFFIXES and file.is_file() and not is_hidden


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnreadableFileError(f"{path}: {error.strerror}") from None


def read_delivery(path: Path, content: bytes, zone: str, today: date) -> Delivery:
    table = read_table(open_sheet(path, content), zone)
    kind, sheet, frame = _kind_of(table), table.sheet, table.frame
    sheet.refuse_first(frame["station"].is_null(), table.positions["station"], "is not a station")
    for key in kind.keys[1:]:
        stray = ~frame[key].dt.date().is_between(EARLIEST, today + FURTHEST_AHEAD)
        sheet.refuse_first(stray, table.positions[key], f"is before {EARLIEST.year} or over a year from now")
    if kind is RUNS:
        too_far = (frame["time"].dt.date() - frame["run_date"]).abs() > LONGEST_RUN
        sheet.refuse_first(too_far, table.positions["time"], f"is over {LONGEST_RUN.days} days from its run's date")
        # A run may begin with days of spin-up, but one that ends before its own date has its columns swapped.
        ended = frame.select(pl.col("time").max().over("station", "run_date").dt.date() < pl.col("run_date"))
        sheet.refuse_first(ended.to_series(), table.positions["time"], "is before its run's date, as is the whole run")
    used = {position for name, position in table.positions.items() if name in (*kind.columns, "date", "hour", "time")}
    ignored = [text for position, text in enumerate(sheet.header) if position not in used and text]
    return Delivery(kind, kind.conform(frame, zone), ignored)


def _kind_of(table: Table) -> Kind:
    has, sheet = set(table.frame.columns), table.sheet
    if "run_date" in has:
        kind = RUNS
    elif "date" in has:
        kind = DAILY_READINGS
    else:
        kind = READINGS if has & {"time", *VARIABLES} else STATIONS
    name = kind.name.replace("_", " ")
    if absent := [key for key in kind.keys if key not in has]:
        raise sheet.fault(sheet.header_line, f"the header looks like {name}, but has no {' or '.join(absent)} column")
    if not has & set(kind.values):
        raise sheet.fault(sheet.header_line, f"the header looks like {name}, but has none of {', '.join(kind.values)}")
    return kind
