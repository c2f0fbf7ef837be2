"""Waits for a late model run."""

import logging
import math
from datetime import UTC, date, datetime
from pathlib import Path

from aqcast.home import Home
from aqcast.store.database import open_database
from aqcast.tasks.inbox import empty_inbox
from aqcast.tasks.status import awaiting_run
from aqcast.tasks.steps import count, say, step


class RunIsLateError(Exception):
    pass


def wait_for_run(home: Home, day: date) -> dict[Path, str]:
    """Empty the inbox until the day's run is in or the deadline has passed. Returns the files refused meanwhile."""
    pause = home.settings.run.retry_minutes * 60
    retries = max(0, math.ceil((home.deadline(day) - datetime.now(UTC)).total_seconds() / pause)) + 1
    refused: dict[Path, str] = {}

    @step(name="Wait for the model run")
    def look() -> None:
        refused.update(empty_inbox(home))
        with open_database(home) as database:
            late = awaiting_run(database.select("coverage"), day)
        if late and datetime.now(UTC) < home.deadline(day):
            raise RunIsLateError(
                f"no run yet for {count(len(late), 'station')}; waiting until {home.deadline(day):%H:%M}"
            )
        if late:
            say(
                f"The deadline has passed with no run for {count(len(late), 'station')}; going on without",
                logging.WARNING,
            )

    look.with_options(retries=retries, retry_delay_seconds=pause)()
    return refused
