from datetime import date

from prefect import flow

from aqcast.flows.dates import date_of_run, named
from aqcast.home import Home
from aqcast.tasks.alerts import report_failure
from aqcast.tasks.daily_values import compute_daily_values
from aqcast.tasks.sensors import check_and_calibrate
from aqcast.tasks.training import judge_candidate, prune_models, refit, reject, report_verdict, training_cases


@flow(
    name="retrain",
    flow_run_name=named("Retrain", "train_date"),
    on_failure=[report_failure],
    on_crashed=[report_failure],
)
def retrain(train_date: date | None = None, home: str | None = None, force: bool = False) -> str:
    """Judge a candidate on the latest days and, unless it fails, refit on everything. Returns the current version."""
    site = Home.at(home)
    day = date_of_run(site, train_date)
    check_and_calibrate(site)
    compute_daily_values(site)
    history, cases = training_cases(site, day)
    verdict = judge_candidate(site, history, cases, day, force)
    if verdict.outcome == "rejected":
        reject(site, day, verdict)
    else:
        refit(site, cases, day, verdict)
    prune_models(site, day)
    return report_verdict(site, day, verdict)
