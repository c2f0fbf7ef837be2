"""A progress bar on the run's page, and a numbered line for each part that is done."""

from typing import cast
from uuid import UUID

from prefect.artifacts import create_progress_artifact, update_progress_artifact

from aqcast.tasks.steps import say


class Progress:
    def __init__(self, title: str, parts: int) -> None:
        self._title, self._parts, self._done = title, parts, 0
        self._bar = cast(UUID, create_progress_artifact(0.0 if parts else 100.0, description=title))

    def advance(self, message: str) -> None:
        self._done += 1
        say(f"[{self._done}/{self._parts}] {message}")
        update_progress_artifact(self._bar, 100 * self._done / self._parts, self._title)
