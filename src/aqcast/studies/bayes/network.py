"""Learns a network from classes: mutual information, the K2 search and MAP parameters.

pgmpy has no K2 search, and its K2 score (1.1) rewards parents' states that never occur, so both are here.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from typing import Self

import numpy as np
import polars as pl
from scipy.special import gammaln, rel_entr

from aqcast.air.variables import POLLUTANTS
from aqcast.errors import SettingsError
from aqcast.studies.bayes.classes import AQI, CLASSES

LEAST_BITS = 0.01
MOST_PARENTS = 4
# Days that the prior adds to each cell. A day's level follows from its classes, and more would blur the rare levels.
WEAK_PRIOR = 0.05

Edge = tuple[str, str]
Columns = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Constraints:
    """Edges, as (parent, child), that a network must and must not have."""

    required: tuple[Edge, ...] = ()
    forbidden: tuple[Edge, ...] = ()

    @classmethod
    def parse(cls, required: Sequence[str], forbidden: Sequence[str]) -> Self:
        return cls(tuple(dict.fromkeys(map(_edge, required))), tuple(map(_edge, forbidden)))

    def __post_init__(self) -> None:
        if both := set(self.required) & set(self.forbidden):
            raise SettingsError(f"the edge {':'.join(min(both))} is both required and forbidden")
        try:
            TopologicalSorter({child: self.parents_of(child) for _, child in self.required}).prepare()
        except CycleError as error:
            raise SettingsError(f"the required edges form a cycle: {' → '.join(error.args[1])}") from None

    @property
    def nodes(self) -> set[str]:
        return {node for edge in self.required for node in edge}

    def parents_of(self, node: str) -> list[str]:
        return [parent for parent, child in self.required if child == node]


FREE = Constraints()


@dataclass(frozen=True)
class Network:
    """`parents` lists every parent before its child. A node's table has an axis for each parent, then its own."""

    target: str
    bits: dict[str, float]
    parents: dict[str, list[str]]
    tables: dict[str, np.ndarray]

    def posterior(self, rows: pl.DataFrame) -> np.ndarray:
        """The target's distribution for each row. With every other node known, it is a product of the tables."""
        known = {node: rows[node].to_numpy()[:, None] for node in self.parents if node != self.target}
        known[self.target] = np.tile(np.arange(CLASSES), (len(rows), 1))
        chances = np.ones((len(rows), CLASSES))
        for node, parents in self.parents.items():
            chances *= self.tables[node][tuple(known[name] for name in (*parents, node))]
        return chances / chances.sum(axis=1, keepdims=True)


def learn(
    rows: pl.DataFrame,
    predictors: Sequence[str],
    target: str = AQI,
    constraints: Constraints = FREE,
    prior: float = WEAK_PRIOR,
    weight: float = 1,
) -> Network:
    """Predictors come in order of their information, and the target last, unless a required edge says otherwise.

    Each row counts as `weight` days.
    """
    columns = {name: rows[name].to_numpy().astype(np.int64) for name in (*predictors, target)}
    bits = {name: mutual_information(count(columns, [name, target])) for name in predictors}
    kept = [name for name in predictors if bits[name] > LEAST_BITS or name in constraints.nodes]
    waiting = [*sorted(kept, key=lambda name: -bits[name]), target]
    parents: dict[str, list[str]] = {}
    while waiting:
        node = next(name for name in waiting if set(constraints.parents_of(name)) <= set(parents))
        waiting.remove(node)
        allowed = [name for name in parents if (name, node) not in constraints.forbidden]
        parents[node] = _k2_parents(columns, node, constraints.parents_of(node), allowed, weight)
    tables = {node: map_estimate(weight * count(columns, [*above, node]), prior) for node, above in parents.items()}
    return Network(target, bits, parents, tables)


def count(columns: Columns, names: Sequence[str]) -> np.ndarray:
    shape = (CLASSES,) * len(names)
    cells = np.ravel_multi_index([columns[name] for name in names], shape)
    return np.bincount(cells, minlength=CLASSES ** len(names)).reshape(shape)


def mutual_information(counts: np.ndarray) -> float:
    """Σ p(x, y) log₂(p(x, y) / p(x) p(y)), in bits."""
    joint = counts / counts.sum()
    return float(rel_entr(joint, np.outer(joint.sum(axis=1), joint.sum(axis=0))).sum() / np.log(2))


def k2_score(counts: np.ndarray) -> float:
    """log Π_j (r − 1)! / (N_j + r − 1)! Π_k N_jk!, after Cooper and Herskovits (1992)."""
    return float((gammaln(CLASSES) - gammaln(counts.sum(axis=-1) + CLASSES)).sum() + gammaln(counts + 1).sum())


def map_estimate(counts: np.ndarray, prior: float) -> np.ndarray:
    """The posterior's mode under a Dirichlet of 1 + `prior`: (N_jk + prior) / (N_j + r · prior)."""
    return (counts + prior) / (counts.sum(axis=-1, keepdims=True) + CLASSES * prior)


def _k2_parents(columns: Columns, node: str, parents: list[str], allowed: Sequence[str], weight: float) -> list[str]:
    """Adds the parent that raises the score most, until none does."""
    best = k2_score(weight * count(columns, [*parents, node]))
    while len(parents) < MOST_PARENTS:
        scores = {
            name: k2_score(weight * count(columns, [*parents, name, node])) for name in allowed if name not in parents
        }
        if not scores or max(scores.values()) <= best + 1e-9:
            break
        chosen = max(scores, key=scores.__getitem__)
        parents, best = [*parents, chosen], scores[chosen]
    return parents


def _edge(text: str) -> Edge:
    parent, _, child = (part.strip() for part in text.lower().replace(".", "").partition(":"))
    nodes = (*POLLUTANTS, AQI)
    if parent == child or parent not in nodes or child not in nodes:
        raise SettingsError(f"{text!r} is not an edge such as pm25:aqi; join two of {', '.join(nodes)} with a colon")
    return parent, child
