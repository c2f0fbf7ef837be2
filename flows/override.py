from prefect import flow

from aqcast.home import Home
from aqcast.store.overrides import Decision, Values
from aqcast.tasks.checks import check_inputs
from aqcast.tasks.daily_values import compute_daily_values
from aqcast.tasks.overrides import record_override
from aqcast.tasks.publishing import publish


# Validation would copy the kind of `values`, and could take a midnight for a whole date.
@flow(name="override", flow_run_name="{decision} {values.variable} at {values.station}", validate_parameters=False)
def override(values: Values, decision: Decision, reason: str, decided_by: str, home: str | None = None) -> int:
    """Accept or reject values, or undo that, and recompute their days. Returns how many values it covered."""
    site = Home.at(home)
    check_inputs(site)
    covered = record_override(site, values, decision, reason, decided_by)
    check_inputs(site)
    compute_daily_values(site)
    publish(site)
    return covered
