"""`aqcast study weather` and `aqcast study drivers`."""

from typing import TYPE_CHECKING, Annotated

import typer

from aqcast.cli.options import FromOption, HomeOption, LanguageOption, StationsOption, ToOption

if TYPE_CHECKING:
    from pathlib import Path

    import polars as pl

_MOST_ROWS = 60


def weather(
    stations: StationsOption = None,
    first: FromOption = None,
    last: ToOption = None,
    language: LanguageOption = None,
    with_aqi: Annotated[bool, typer.Option("--with-aqi", help="Cluster the AQI along with the weather.")] = False,
    home: HomeOption = None,
) -> None:
    """Sort each station's hours into weather types. The bulletin then names each forecast day's."""
    from aqcast.cli.runtime import connect

    folder = connect(home)
    from aqcast.flows.weather_studies import weather_study
    from aqcast.report.weather_page import types_summary

    studied = weather_study(stations, first, last, language, with_aqi, folder)
    _print(types_summary(studied.rows), "Weather types", "weather_types", studied.pages)


def drivers(
    stations: StationsOption = None,
    first: FromOption = None,
    last: ToOption = None,
    language: LanguageOption = None,
    home: HomeOption = None,
) -> None:
    """Find how each pollutant goes with the measured and the modelled weather."""
    from aqcast.cli.runtime import connect

    folder = connect(home)
    from aqcast.flows.weather_studies import drivers_study
    from aqcast.report.drivers_page import drivers_summary

    studied = drivers_study(stations, first, last, language, folder)
    _print(drivers_summary(studied.rows), "The strongest partial correlations", "drivers", studied.pages)


def _print(summary: "pl.DataFrame", title: str, table: str, pages: list["Path"]) -> None:
    from aqcast.cli.printing import print_table

    print_table(summary.head(_MOST_ROWS), title)
    print(f"`aqcast export {table}` has the whole result.", *pages, sep="\n")
