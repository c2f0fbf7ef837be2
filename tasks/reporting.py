"""The bulletin as a step of the daily run."""

import logging
from datetime import date

from prefect import get_run_logger

from aqcast.home import Home
from aqcast.tasks.alerts import raise_alerts
from aqcast.tasks.bulletin import write_bulletin
from aqcast.tasks.steps import say, step


@step(name="Write the bulletin")
def try_bulletin(home: Home, day: date) -> str | None:
    """Returns what went wrong, if anything. The forecast is already issued, and no fault here may fail its run."""
    try:
        say(f"Wrote the bulletin {write_bulletin(home, day)}")
    except Exception as error:
        fault = f"The bulletin was not written: {error}. `aqcast report --date {day}` tries again."
        get_run_logger().exception("The bulletin failed")
        say(fault, logging.WARNING)
        raise_alerts(home, "aqcast: the bulletin is missing", {f"bulletin {day}": fault})
        return fault
    return None
