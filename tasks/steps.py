"""What every task shares: how it is declared, and how it reports progress."""

import logging
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from prefect import Task, get_run_logger, task
from prefect.cache_policies import NO_CACHE

FOR_PEOPLE = "for_people"

_P = ParamSpec("_P")
_R = TypeVar("_R")


def step(name: str) -> Callable[[Callable[_P, _R]], Task[_P, _R]]:
    # Prefect would otherwise hash each task's inputs, which takes seconds for a large frame.
    return task(name=name, task_run_name=name, cache_policy=NO_CACHE, persist_result=False)


def say(message: str, level: int = logging.INFO) -> None:
    """Log to the run's page. The commands also print these lines, and none of Prefect's own."""
    get_run_logger().log(level, "%s", message, extra={FOR_PEOPLE: True})
