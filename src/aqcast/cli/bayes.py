"""`aqcast study bayes`."""

from datetime import date
from typing import Annotated, Literal

import typer

from aqcast.cli.options import FromOption, HomeOption, StationsOption, ToOption, date_option

_TITLES = {
    "same_day": "Same-day classification on random tenths, which is not a forecast",
    "same_day_later": "Same-day classification on the test period",
    "next_day": "Next-day forecast, in time order",
}


def bayes(
    stations: StationsOption = None,
    first: FromOption = None,
    last: ToOption = None,
    test_first: Annotated[
        date | None, date_option("--test-from", "Also classify the days from this later date.")
    ] = None,
    test_last: Annotated[date | None, date_option("--test-to", "The test period's last date.")] = None,
    require: Annotated[list[str] | None, typer.Option(help="An edge to keep, such as pm25:aqi; repeatable.")] = None,
    forbid: Annotated[list[str] | None, typer.Option(help="An edge to rule out, such as o3:co; repeatable.")] = None,
    language: Annotated[Literal["zh", "en"] | None, typer.Option(help="[default: the setting, else en]")] = None,
    home: HomeOption = None,
) -> None:
    """Learn a Bayesian network of the pollutants and the AQI, and forecast the next day's level with one."""
    from aqcast.cli.printing import print_table
    from aqcast.cli.runtime import connect

    folder = connect(home)
    from aqcast.flows.bayes import bayes as run

    scores, page = run(stations, first, last, test_first, test_last, require, forbid, language, folder)
    percentages = scores.with_columns((scores["accuracy"] * 100).round(1))
    for (test,), rows in percentages.group_by("test", maintain_order=True):
        print(f"{_TITLES[test]} (% right)")
        print_table(rows.pivot("method", index=["period", "days"], values="accuracy"))
    if "next_day" not in scores["test"]:
        print("There are too few consecutive days to score a next-day forecast.")
    print(page)
