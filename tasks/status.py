"""Gathers how a home stands on a date, for `aqcast status` and the run's page. It needs no Prefect."""

from datetime import UTC, date, datetime, timedelta

import polars as pl

from aqcast.air.frames import DAILY_READINGS, READINGS, RUNS
from aqcast.forecast.history import LOOKBACK_DAYS
from aqcast.forecast.scores import score
from aqcast.home import Home
from aqcast.report.status import Health, Status
from aqcast.store.alerts import read_alerts
from aqcast.store.amendments import final_forecasts
from aqcast.store.database import Span, open_database
from aqcast.store.model_health import model_warnings
from aqcast.store.scores import read_paired

FAILED = "aqcast: a run failed"
SKILL_DAYS = 14
# The morning run needs this long after its deadline before its forecast counts as missing.
GRACE = timedelta(minutes=30)
_DAY, _RUNS_STOPPED = timedelta(days=1), timedelta(days=30)
_RULES = {READINGS.name: ("limit", "zero", "jump", "stuck", "pm_ratio"), RUNS.name: ("limit",)}


def awaiting_run(coverage: pl.DataFrame, day: date) -> list[str]:
    """The stations that had yesterday's run but not today's; if none has today's, all that lately had any."""
    runs = coverage.filter(pl.col("last_date") >= day - _RUNS_STOPPED, kind=RUNS.name)
    late = runs.filter(pl.col("last_date") < day)
    return (late if len(late) == len(runs) else late.filter(last_date=day - _DAY))["station"].to_list()


def is_overdue(home: Home, day: date) -> bool:
    return datetime.now(UTC) > home.deadline(day) + GRACE


def read_status(home: Home, day: date) -> Status:
    with open_database(home) as database:
        issues = database.select("latest_issues", Span(last=day), by="issue_date")
        shown = issues.select(pl.max("issue_date")).item() or day
        forecasts = final_forecasts(database, shown)
        coverage = database.select("coverage")
        flags = database.select("flags", Span(None, day - _DAY, day), by="coalesce(run_date, date)")
        newest_hour = database.select(READINGS.name, Span(None, day - _DAY, day), "time", ["time"])["time"].max()
    paired = read_paired(home, "forecasts", Span(None, day - timedelta(days=SKILL_DAYS), day))
    has_forecast = len(forecasts) > 0 and shown == day
    is_missing = not has_forecast and (is_overdue(home, day) or len(forecasts) == 0 or shown < day - _DAY)

    advice = [f"No forecast has been issued for {day}. Run `aqcast run --date {day}`."] if is_missing else []
    if not has_forecast:
        advice += [
            a["text"] for a in read_alerts(home).values() if (a["subject"], a["raised_on"]) == (FAILED, str(day))
        ]
    advice += [*_about_fallbacks(forecasts), *_about_quarantine(home), *model_warnings(home, day)]
    health = Health.MISSING if is_missing else Health.DEGRADED if advice else Health.OK
    skill = score(paired, variables=["aqi"])
    return Status(day, health, advice, forecasts, _freshness(coverage, day, newest_hour), _checks(flags), skill)


def made_without_run(forecasts: pl.DataFrame) -> pl.DataFrame:
    return forecasts.filter(pl.col("reason").str.contains("run is missing"))


def _about_fallbacks(forecasts: pl.DataFrame) -> list[str]:
    silent = forecasts.filter(pl.col("reason").str.contains("no valid"))
    advice = [
        (made_without_run(forecasts), "No model run for {}. Put it in the inbox, and run `aqcast run` again."),
        (silent, "No recent valid readings at {}. Check the feed, and `aqcast export flags`."),
    ]
    return [text.format(_some(rows["station"].unique().sort())) for rows, text in advice if len(rows)]


def _some(names: pl.Series) -> str:
    return ", ".join(names.head(5)) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def _about_quarantine(home: Home) -> list[str]:
    causes = sorted(home.quarantine.glob("*.cause"))
    waiting = [path for path in causes if path.with_suffix("").exists()]
    advice = []
    for path in waiting[:5]:
        cause = path.read_text(encoding="utf-8").strip().replace(f"{home.inbox}/", "")
        advice.append(f"A file is in quarantine/: {cause}. Mend it and move it to the inbox, or delete it.")
    return advice + ([f"{len(waiting) - 5} more files are in quarantine/."] if len(waiting) > 5 else [])


def _freshness(coverage: pl.DataFrame, day: date, newest_hour: object) -> pl.DataFrame:
    """For each kind of input: its newest date, and how many stations have what is due by this date's run."""
    hour = pl.lit(f"{newest_hour:%Y-%m-%d %H:%M}" if newest_hour else None, pl.String)
    due = pl.when(kind=DAILY_READINGS.name).then(day - _DAY).otherwise(day)
    active = pl.col("last_date") >= day - timedelta(days=LOOKBACK_DAYS)
    return (
        coverage.group_by("kind")
        .agg(newest=pl.max("last_date"), current=(pl.col("last_date") >= due).sum(), stations=active.sum())
        .with_columns(newest=pl.when(kind=READINGS.name).then(hour).fill_null(pl.col("newest").cast(pl.String)))
        .sort("kind")
    )


def _checks(flags: pl.DataFrame) -> pl.DataFrame:
    rules = pl.DataFrame(
        [(kind, rule) for kind, rules in _RULES.items() for rule in rules], ["kind", "rule"], orient="row"
    )
    found = flags.group_by("kind", "rule").agg(values=pl.len(), stations=pl.col("station").n_unique())
    return rules.join(found, on=["kind", "rule"], how="full", coalesce=True, maintain_order="left").fill_null(0)
