"""The commands that print a table and need no Prefect server."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from aqcast.cli.options import FromOption, HomeOption, StationsOption, ToOption


def export(
    table: Annotated[
        str, typer.Argument(help="forecasts, hindcasts, daily, hourly, flags, scores; any other name lists them all.")
    ],
    out: Annotated[
        Path | None, typer.Option(help="A .csv, .xlsx or .parquet file [default: CSV on standard output]")
    ] = None,
    first: FromOption = None,
    last: ToOption = None,
    stations: StationsOption = None,
    method: Annotated[str, typer.Option(help="For hindcasts: the method of the backfill.")] = "lightgbm",
    home: HomeOption = None,
) -> None:
    """Write out a table."""
    from aqcast.home import Home
    from aqcast.report.exports import check_format, write_csv, write_table
    from aqcast.store.database import Span, open_database
    from aqcast.store.files import replacing
    from aqcast.store.tables import read_table

    if out:
        check_format(out)
    with open_database(Home.at(home)) as database:
        rows = read_table(database, table, Span(stations or None, first, last), method)
    if out is None:
        write_csv(rows, sys.stdout.buffer)
        return
    with replacing(out) as draft:
        write_table(rows, draft)
    print(f"Wrote {len(rows):,} rows to {out}", file=sys.stderr)


def aqi(
    file: Annotated[Path, typer.Argument(help="A table of concentrations.")],
    hourly: Annotated[bool, typer.Option("--hourly", help="The values are 1-hour means.")] = False,
    standard: Annotated[
        str, typer.Option(help="'HJ 633' picks the edition by date; or 'HJ 633-2012', 'HJ 633-2026'.")
    ] = "HJ 633",
    not_monitored: Annotated[str, typer.Option(help="Pollutants that are not monitored at all, such as so2,co.")] = "",
    timezone: Annotated[str, typer.Option(help="The zone whose date picks the edition.")] = "Asia/Shanghai",
) -> None:
    """Print the AQI of each row of a file, as CSV."""
    from aqcast.air.aqi import EVERY_STATION
    from aqcast.report.exports import write_csv
    from aqcast.settings import Settings
    from aqcast.sources.concentrations import read_concentrations

    exempt = {EVERY_STATION: not_monitored.lower().replace(",", " ").split()}
    settings = Settings.checked({"standard": standard, "timezone": timezone, "not_monitored": exempt}, "the options")
    rows = read_concentrations(file, settings, hourly)
    indexed = settings.aqi_rules.hourly(rows) if hourly else settings.aqi_rules.daily(rows)
    write_csv(indexed.drop("o3_1h", "so2_24h", strict=False), sys.stdout.buffer)
