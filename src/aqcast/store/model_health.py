"""What an operator should know about the models. Quick, and free of LightGBM and Prefect."""

from collections.abc import Iterator
from datetime import date, timedelta

import polars as pl

from aqcast.air.variables import VARIABLES
from aqcast.forecast.skill import PAST_DAYS, RECENT_DAYS, RIVAL_NAMES, bias_shifts, compare, overall_ratios
from aqcast.home import Home
from aqcast.store import registry
from aqcast.store.database import Database, Span, open_database

_DAY, _FORTNIGHT = timedelta(days=1), timedelta(days=RECENT_DAYS)


def model_warnings(home: Home, day: date) -> list[str]:
    """One sentence for each thing that is wrong on `day`, saying what to do."""
    with open_database(home) as database:
        return [
            *_about_the_current_model(database, home, day),
            *_rejection(database, day),
            *_loss_of_skill(database, home, day),
            *_upstream_shift(database, day),
        ]


def _about_the_current_model(database: Database, home: Home, day: date) -> Iterator[str]:
    damaged: list[str] = []
    model, pinned = registry.current(database, home, day, damaged.append), registry.pinned_version(database)
    instead = f"{model.version} serves instead" if model else "the next run trains a new model"
    for cause in damaged:
        yield f"{cause}, so {instead}; restore the file from a backup, or run `aqcast train`."
    if pinned and database.select("models", model_version=pinned, recipe=registry.recipe(home)).is_empty():
        yield f"The pinned model {pinned} was made for other settings and is not used; run `aqcast models unpin`."
    if model and (age := (day - model.train_date).days) > home.settings.models.old_after_days:
        remedy = (
            "it is pinned, so run `aqcast models unpin` once the pin's reason has passed"
            if model.is_pinned
            else "check that the nightly retraining runs, and read its verdicts in `aqcast models`"
        )
        yield f"The current model {model.version} is {age} days old; {remedy}."


def _rejection(database: Database, day: date) -> Iterator[str]:
    latest = database.select("verdicts", Span(None, day - _DAY, day), by="train_date").sort("train_date").tail(1)
    for train_date, reason in latest.filter(outcome="rejected").select("train_date", "reason").iter_rows():
        yield (
            f"The candidate model of {train_date} was rejected ({reason}); "
            "look for wrong readings or runs among the latest loads, correct them and run `aqcast train`."
        )


def _loss_of_skill(database: Database, home: Home, day: date) -> Iterator[str]:
    """A loss is lasting when it shows in each of the last two fortnights."""
    span = Span(None, day - 2 * _FORTNIGHT, day - _DAY)
    issued, daily = database.select("forecasts", span, by="issue_date"), database.select("daily", span)
    if issued.is_empty():
        return
    is_recent = pl.col("issue_date") >= day - _FORTNIGHT
    earlier, recent = (
        overall_ratios(compare(issued.filter(part), {}, daily, home.settings.aqi_rules))
        for part in (~is_recent, is_recent)
    )
    for rival, ratio in recent.items():
        if min(ratio, earlier.get(rival, 0)) > 1:
            yield (
                f"The forecasts have been worse than {RIVAL_NAMES[rival]} for two fortnights, lately with "
                f"{ratio:.2f} times its error; find where with `aqcast verify --from {span.first} --by station`, "
                "then correct the inputs or run `aqcast models rollback`."
            )


def _upstream_shift(database: Database, day: date) -> Iterator[str]:
    biases = database.query("run_bias", first=day - _FORTNIGHT - timedelta(days=PAST_DAYS), last=day - _DAY)
    if shifts := bias_shifts(biases, day):
        changes = ", ".join(f"{VARIABLES[name].label} {factor:.2f} times" for name, factor in shifts.items())
        yield (
            f"In the last {RECENT_DAYS} days the model runs have shifted against the readings ({changes} the usual "
            "ratio); ask their supplier whether the model or its units changed, and check the instruments."
        )
