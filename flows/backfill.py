from datetime import date
from typing import Annotated

from prefect import flow
from pydantic import Field

from aqcast.forecast.rivals import OWN_METHOD, RIVALS
from aqcast.home import Home
from aqcast.store.database import Span
from aqcast.tasks.backfill_plan import Preview, plan_windows, preview
from aqcast.tasks.checks import recompute
from aqcast.tasks.daily_values import compute_daily_values
from aqcast.tasks.hindcasts import check_request, write_hindcasts
from aqcast.tasks.publishing import publish
from aqcast.tasks.sensors import check_and_calibrate
from aqcast.tasks.steps import say

NO_GATE = "A backfill applies no model gate: each window uses the model trained on its retraining day."


@flow(name="backfill", flow_run_name="backfill {first} to {last} by {method}")
def backfill(
    first: date,
    last: date,
    retrain_every: Annotated[int, Field(ge=1, le=3660)] = 7,
    home: str | None = None,
    method: Annotated[str, Field(json_schema_extra={"enum": [OWN_METHOD, *RIVALS]})] = OWN_METHOD,
    stations: list[str] | None = None,
    dry_run: bool = False,
) -> int | Preview:
    """Recompute a range of dates and write a hindcast for each. Issued forecasts are left alone.

    Args:
        first: The first issue date.
        last: The last issue date.
        retrain_every: Days between retrainings.
        home: The deployment's folder. Leave it as it is for this deployment.
        method: aqcast's own method, lightgbm, or a rival to compare it with.
        stations: Only these stations. Leave it empty for all.
        dry_run: Say what would change, and write nothing.
    """
    site = Home.at(home)
    span = Span(stations or None, first, last)
    check_request(site, method, span)
    say(NO_GATE)
    if dry_run:
        return preview(plan_windows(site, span, retrain_every, method))
    check_and_calibrate(site)
    compute_daily_values(site)
    recompute(site, span)
    rows = write_hindcasts(site, plan_windows(site, span, retrain_every, method))
    publish(site)
    return rows
