"""Makes up for a morning run that downtime lost. Prefect plans only three runs ahead, and repeats no crashed one."""

from datetime import datetime
from zoneinfo import ZoneInfo

from prefect import get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.schedules import CronSchedule
from prefect.client.schemas.sorting import FlowRunSort
from prefect.states import Scheduled

MORNING = "daily/morning"


def catch_up_morning(now: datetime) -> None:
    with get_client(sync_client=True) as client:
        morning = client.read_deployment_by_name(MORNING)
        past = FlowRunFilter.model_validate(
            {"deployment_id": {"any_": [morning.id]}, "expected_start_time": {"before_": now}}
        )
        runs = client.read_flow_runs(flow_run_filter=past, sort=FlowRunSort.EXPECTED_START_TIME_DESC, limit=1)
        if morning.paused or not runs:  # a home that is served for the first time has missed nothing
            return
        crashed = runs[0].state is not None and runs[0].state.is_crashed()
        for entry in morning.schedules:
            if entry.active and isinstance(entry.schedule, CronSchedule) and (due := _time_today(entry.schedule, now)):
                if due <= now and (crashed or (runs[0].expected_start_time or now) < due):
                    client.create_flow_run_from_deployment(morning.id, state=Scheduled(scheduled_time=now))
                return


def _time_today(schedule: CronSchedule, now: datetime) -> datetime | None:
    """None unless the schedule is one time every day; an operator can edit it in the UI."""
    match schedule.cron.split():
        case [minute, hour, "*", "*", "*"] if minute.isdigit() and hour.isdigit():
            local = now.astimezone(ZoneInfo(schedule.timezone or "UTC"))
            return local.replace(hour=int(hour), minute=int(minute), second=0, microsecond=0)
    return None
