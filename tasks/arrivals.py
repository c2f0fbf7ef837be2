"""Takes in a day's inputs: the inbox, and the run from Open-Meteo where that is set up."""

import logging
import math
import time
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from aqcast.errors import FetchError
from aqcast.home import Home
from aqcast.store.locking import turn
from aqcast.tasks.fetching import fetch_into_inbox
from aqcast.tasks.inbox import empty_inbox
from aqcast.tasks.steps import say


@dataclass
class Arrivals:
    """`refused` has the files refused so far, and `fetch_fault` the cause if the last fetch failed."""

    home: Home
    day: date
    refused: dict[Path, str] = field(default_factory=dict)
    fetch_fault: FetchError | None = None
    _next_fetch: float = -math.inf

    @property
    def faults(self) -> list[str]:
        return [*self.refused.values(), *([str(self.fetch_fault)] if self.fetch_fault else [])]

    @property
    def will_fetch_again(self) -> bool:
        return self.fetch_fault is not None and math.isfinite(self.fetch_fault.wait)

    def take_in(self) -> None:
        home, settings = self.home, self.home.settings.open_meteo
        # The service has only its newest forecast, which is no other day's run.
        if settings is None or self.day != home.today() or time.monotonic() < self._next_fetch:
            self.refused |= empty_inbox(home)
            return
        with turn(home.locks, "fetch"):
            # Whatever is waiting is loaded first, so that no station is fetched twice.
            self.refused |= empty_inbox(home)
            self.fetch_fault = fetch_into_inbox(home, settings, self.day)
            self.refused |= empty_inbox(home)
        self._next_fetch = time.monotonic() + self.fetch_fault.wait if self.fetch_fault else math.inf
        if self.fetch_fault:
            say(str(self.fetch_fault), logging.WARNING)
