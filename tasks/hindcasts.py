"""Replays the daily run over past dates, retraining as it goes."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from itertools import accumulate, groupby

import polars as pl

from aqcast.forecast.features import build_cases
from aqcast.forecast.rivals import OWN_METHOD, load_rival
from aqcast.forecast.snapshots import KEYS
from aqcast.home import Home
from aqcast.store import hindcasts
from aqcast.store.database import Span, open_database
from aqcast.store.locking import give_way
from aqcast.store.tables import require_known
from aqcast.tasks.backfill_plan import Plan, Window
from aqcast.tasks.jobs.models import lightgbm_hindcasts, rival_hindcasts
from aqcast.tasks.progress import Progress
from aqcast.tasks.steps import step
from aqcast.tasks.workers import Job, workers_of

_STATION_DAYS_AT_ONCE = 100_000


@step(name="Check the request")
def check_request(home: Home, method: str, span: Span) -> None:
    """Fails on an unknown method or station, or a missing library, before anything is recomputed."""
    if method != OWN_METHOD:
        load_rival(method)
    with open_database(home) as database:
        require_known(database, "station", span)


@step(name="Write hindcasts")
def write_hindcasts(home: Home, plan: Plan) -> int:
    """Stores each window as it is done, and returns how many hindcasts the range then holds."""
    progress = Progress("Hindcasts", len(plan.windows))
    to_do = []
    for window in plan.windows:
        if window.action == "skip" or window.keys.filter(window.span.has()).is_empty():
            progress.advance(f"Skipped {window.span.first} to {window.span.last}: its hindcasts are current")
        else:
            to_do.append(window)
    jobs = (_lightgbm_jobs if plan.method == OWN_METHOD else _rival_jobs)(home, plan, to_do)
    with workers_of(home) as workers:
        for window, tables in zip(to_do, workers.run(jobs), strict=True):
            if window.span.stations:
                tables = {"hindcasts": tables["hindcasts"].filter(window.span.has())}
            give_way(home.locks)
            with open_database(home) as database:
                hindcasts.store(database, plan.method, window.span, window.digests, tables)
            progress.advance(f"Hindcasts for {window.span.first} to {window.span.last}")
    with open_database(home) as database:
        return int(hindcasts.counts_by_date(database, plan.method, plan.span)["hindcasts"].sum())


def _lightgbm_jobs(home: Home, plan: Plan, windows: list[Window]) -> Iterator[Job]:
    """Neighbouring windows learn from nearly the same cases, so those are built once for many."""
    history, settings = plan.evidence.history, home.settings.forecast
    before = accumulate((len(window.keys) for window in windows), initial=0)
    for _, numbered in groupby(zip(windows, before, strict=False), lambda pair: pair[1] // _STATION_DAYS_AT_ONCE):
        some = [(window, history.to_learn_from(window.train_date, settings.training_days)) for window, _ in numbered]
        give_way(home.locks)
        wanted = pl.concat(keys for window, past in some for keys in (past, window.keys))
        cases = build_cases(history, wanted, settings.last_lead_day)
        for window, past in some:
            parts = {"past": past, "ahead": window.keys}
            inputs = {
                name: cases.join(keys, on=KEYS, how="semi", maintain_order="left") for name, keys in parts.items()
            }
            work = partial(lightgbm_hindcasts, home.settings, window.train_date)
            yield Job("Replay a window", work, inputs | {"stations": plan.stations})


def _rival_jobs(home: Home, plan: Plan, windows: list[Window]) -> Iterator[Job]:
    for window in windows:
        give_way(home.locks)
        known = plan.evidence.between(window.reads_from, window.span.last or date.max)
        inputs = {name: getattr(known.history, name) for name in ("snapshots", "run_days", "neighbours")}
        inputs |= {"keys": window.keys.filter(window.span.has()), **(vars(known.hours) if known.hours else {})}
        yield Job("Replay a window", partial(rival_hindcasts, home.settings, plan.method, window.train_date), inputs)
