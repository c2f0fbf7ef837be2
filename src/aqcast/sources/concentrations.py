"""Reads a file for `aqcast aqi`: every row as it stands, with or without a station."""

from pathlib import Path

import polars as pl

from aqcast.air.frames import with_floats
from aqcast.air.standards import editions
from aqcast.air.variables import POLLUTANTS
from aqcast.settings import Settings
from aqcast.sources.deliveries import read_bytes
from aqcast.sources.sheets import open_sheet
from aqcast.sources.tables import read_table


def read_concentrations(path: Path, settings: Settings, hourly: bool) -> pl.DataFrame:
    table = read_table(open_sheet(path, read_bytes(path)), settings.timezone)
    frame, sheet, has = table.frame, table.sheet, set(table.frame.columns)
    if not has & set(POLLUTANTS):
        raise sheet.fault(sheet.header_line, f"none of the columns {', '.join(POLLUTANTS)}")
    if not has & {"date", "time"} and len(editions(settings.standard)) > 1:
        raise sheet.fault(
            sheet.header_line, "no date to pick the edition by; add one, or name an edition with --standard"
        )
    if "time" in has and not hourly and (frame["time"].dt.hour() != 0).any():
        raise sheet.fault(None, "the rows are hours: add --hourly, or load the file and export `daily`")

    def column(*names: str) -> pl.Expr:
        return next((pl.col(name) for name in names if name in has), pl.lit(None)).alias(names[0])

    labels = [column("station").cast(pl.String), column("date", "time").cast(pl.Date)]
    if hourly:
        labels.append(column("time", "date"))
    return with_floats(frame, POLLUTANTS).select(*labels, *POLLUTANTS, *has & {"o3_1h", "so2_24h"})
