"""Tells people about failures, a missing forecast and heavy pollution, once each, through notification blocks."""

import hashlib
import logging
from collections.abc import Mapping
from datetime import date
from typing import Any

import polars as pl
from prefect import Flow, State
from prefect.client.schemas import FlowRun
from prefect.exceptions import MissingContextError
from prefect.logging import get_logger, get_run_logger

from aqcast.errors import AqcastError
from aqcast.home import Home
from aqcast.store.alerts import Alert, read_alerts, write_alerts
from aqcast.store.locking import turn
from aqcast.tasks.status import FAILED
from aqcast.tasks.steps import FOR_PEOPLE, step

_MOST_LINES = 40


def raise_alerts(home: Home, subject: str, texts: Mapping[str, str]) -> None:
    """Send each text, by its key, to each destination that has not had it. What failed to go out goes next time."""
    today = str(home.today())
    with turn(home.locks, "alerts"):
        known = read_alerts(home)
        alerts = {
            key: Alert(raised_on=today, subject=subject, text=text, sent_to=[]) for key, text in texts.items()
        } | known
        for destination in _destinations(home):
            # A webhook's address is often its secret, so only a digest is stored.
            name = hashlib.sha256(destination.encode()).hexdigest()[:12]
            due = [
                alert
                for key, alert in alerts.items()
                if name not in alert["sent_to"] and (key in texts or alert["raised_on"] == today)
            ]
            for topic in dict.fromkeys(alert["subject"] for alert in due):
                batch = [alert for alert in due if alert["subject"] == topic]
                if _send(destination, topic, [alert["text"] for alert in batch]):
                    for alert in batch:
                        alert["sent_to"].append(name)
        if alerts:
            write_alerts(home, alerts)


@step(name="Warn of heavy pollution")
def warn_of_heavy_pollution(home: Home, forecasts: pl.DataFrame) -> None:
    heavy = forecasts.filter(pl.col("aqi") > home.settings.notify.heavy_above).sort("aqi", descending=True)
    texts = {
        f"heavy {station} {day}": f"{day} at {station}: AQI {aqi}, led by {primary}"
        for station, day, aqi, primary in heavy.select("station", "target_date", "aqi", "primary_pollutants").rows()
    }
    raise_alerts(home, "aqcast: heavy pollution is forecast", texts)


@step(name="Report the missing forecast")
def report_missing_forecast(home: Home, day: date) -> None:
    text = f"No forecast has been issued for {day}. `aqcast status` says why."
    raise_alerts(home, "aqcast: the forecast is missing", {f"missing {day}": text})


def report_failure(flow: Flow[Any, Any], run: FlowRun, state: State) -> None:
    """A hook for failed and crashed flow runs. The same cause is reported once a day, whichever flow meets it."""
    try:
        home = Home.at(run.parameters.get("home"))
    except AqcastError:  # unreadable settings name nobody to tell
        return
    cause = (state.message or state.name or "").removeprefix("Flow run encountered an exception: ")[:2000]
    raise_alerts(home, FAILED, {f"failed {home.today()} {cause}": f"The {flow.name} flow failed: {cause}"})


def _destinations(home: Home) -> list[str]:
    notify = home.settings.notify
    return [*notify.blocks, *([str(notify.webhook)] if notify.webhook else [])]


def _send(destination: str, subject: str, lines: list[str]) -> bool:
    from prefect.blocks.core import Block
    from prefect.blocks.notifications import CustomWebhookNotificationBlock

    more = [f"... and {len(lines) - _MOST_LINES} more"] if len(lines) > _MOST_LINES else []
    # Blocks fill in {{ placeholders }}, which a station's name must not be able to supply.
    body, is_webhook = "\n".join([*lines[:_MOST_LINES], *more]).replace("{{", "{ {"), "://" in destination
    webhook = {"name": "aqcast", "url": destination, "json_data": {"subject": "{{subject}}", "body": "{{body}}"}}
    try:
        block: Any = CustomWebhookNotificationBlock.model_validate(webhook) if is_webhook else Block.load(destination)
        with block.raise_on_failure():
            block.notify(body, subject)
    except Exception as error:  # a forecast must not fail because nobody could be told about it
        try:
            logger = get_run_logger()
        except MissingContextError:
            logger = get_logger("flow_runs")
        where = "the webhook" if is_webhook else destination
        logger.log(logging.WARNING, "Could not notify %s: %s", where, type(error).__name__, extra={FOR_PEOPLE: True})
        return False
    return True
