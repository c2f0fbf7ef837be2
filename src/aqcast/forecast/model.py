"""A trained model: for each pollutant, a corrector for days that a run reaches and one for days it does not."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from threadpoolctl import ThreadpoolController

from aqcast.air.variables import POLLUTANTS
from aqcast.forecast.corrector import Corrector, fit_corrector
from aqcast.forecast.spread import Spread
from aqcast.forecast.versions import version_of

# The readings usually go back further than the runs, so their corrector has a say even where a run reaches.
READINGS_SHARE = 0.15

# Each corrector's pollutant, and whether it is for the days that a run reaches.
PARTS = [(pollutant, with_run) for with_run in (True, False) for pollutant in POLLUTANTS]
Fit = tuple[Corrector, np.ndarray]
FitParts = Callable[[pl.DataFrame], list[Fit]]

_THREAD_POOLS = ThreadpoolController()


@dataclass(frozen=True)
class Branch:
    """The correctors for one of the two kinds of day, and how far off they have been."""

    correctors: dict[str, Corrector]
    spread: Spread


@dataclass(frozen=True)
class Model:
    train_date: date
    cases: int
    with_run: Branch
    without_run: Branch

    @cached_property
    def text(self) -> str:
        """The model as JSON, with LightGBM's own text format inside."""
        branches = {
            name: {
                "correctors": {pollutant: corrector.to_json() for pollutant, corrector in branch.correctors.items()},
                "spread": branch.spread.to_json(),
            }
            for name, branch in [("with_run", self.with_run), ("without_run", self.without_run)]
        }
        return json.dumps({"train_date": str(self.train_date), "cases": self.cases, **branches})

    @property
    def version(self) -> str:
        return version_of(self.train_date, self.text)

    @property
    def has_trees(self) -> bool:
        return any(corrector.trees for corrector in self.without_run.correctors.values())

    @classmethod
    def from_text(cls, text: str) -> Self:
        saved = json.loads(text)
        with_run, without_run = (
            Branch(
                {
                    pollutant: Corrector.from_json(corrector)
                    for pollutant, corrector in saved[name]["correctors"].items()
                },
                Spread.from_json(saved[name]["spread"]),
            )
            for name in ("with_run", "without_run")
        )
        return cls(date.fromisoformat(saved["train_date"]), saved["cases"], with_run, without_run)


def fit_on_threads(cases: pl.DataFrame) -> list[Fit]:
    # Each fit keeps to one thread, so that the result does not depend on the number of cores.
    with _THREAD_POOLS.limit(limits=1, user_api="blas"), ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        return list(pool.map(lambda part: fit_corrector(cases, *part), PARTS))


def train_model(cases: pl.DataFrame, train_date: date, fit_parts: FitParts = fit_on_threads) -> Model:
    """Learn from the cases whose target day was over by `train_date`. The same cases give the same model."""
    cases = cases.filter(pl.col("target_date") < train_date)
    fits = fit_parts(cases)
    run_fits, reading_fits = fits[: len(POLLUTANTS)], fits[len(POLLUTANTS) :]
    run_errors, reading_errors = (np.column_stack([errors for _, errors in fit]) for fit in (run_fits, reading_fits))
    with_run = Branch(_correctors(run_fits), Spread.fit(cases, blend(run_errors, reading_errors)))
    return Model(train_date, len(cases), with_run, Branch(_correctors(reading_fits), Spread.fit(cases, reading_errors)))


def blend(with_run: np.ndarray, without_run: np.ndarray) -> np.ndarray:
    return (1 - READINGS_SHARE) * with_run + READINGS_SHARE * without_run


def _correctors(fits: list[Fit]) -> dict[str, Corrector]:
    return {pollutant: corrector for pollutant, (corrector, _) in zip(POLLUTANTS, fits, strict=True)}
