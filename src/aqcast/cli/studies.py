"""`aqcast study`: each study stores its result in the database and writes a page."""

import typer

from aqcast.cli import weather_studies
from aqcast.cli.bayes import bayes

app = typer.Typer(
    help="Study the weather types, the drivers of pollution, or its Bayesian network.", no_args_is_help=True
)
app.command()(bayes)
app.command()(weather_studies.weather)
app.command()(weather_studies.drivers)
