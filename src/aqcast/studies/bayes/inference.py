"""Junction-tree inference by pgmpy: forward to the level, and backward to the pollutant behind it."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from aqcast.errors import SettingsError
from aqcast.studies.bayes.classes import CLASSES
from aqcast.studies.bayes.network import Network

try:
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # pgmpy warns of its own imports
        from pgmpy.factors.discrete import TabularCPD
        from pgmpy.inference import BeliefPropagation
        from pgmpy.models import DiscreteBayesianNetwork
except ModuleNotFoundError:
    raise SettingsError("study bayes needs pgmpy; install aqcast with its extra, `aqcast[research]`") from None


@dataclass(frozen=True)
class Beliefs:
    """The joint distribution of the nodes linked to the target, whose axis is the last.

    It has at most 4⁷ cells, so one pass over the junction tree answers for all evidence.
    """

    pollutants: list[str]
    joint: np.ndarray

    @classmethod
    def of(cls, network: Network) -> Self:
        nodes = _linked(network)
        if len(nodes) == 1:
            return cls([], network.tables[network.target])
        model = DiscreteBayesianNetwork([(parent, node) for node in nodes for parent in network.parents[node]])
        for node in nodes:
            parents, table = network.parents[node], network.tables[node].reshape(-1, CLASSES).T
            model.add_cpds(TabularCPD(node, CLASSES, table, parents or None, [CLASSES] * len(parents) or None))
        factor = BeliefPropagation(model).query(nodes, show_progress=False)
        return cls(nodes[:-1], factor.values.transpose([factor.variables.index(node) for node in nodes]))

    def forward(self, rows: pl.DataFrame) -> np.ndarray:
        """P(level | classes) for each row. A pollutant that has no column is unknown."""
        known = [name for name in self.pollutants if name in rows.columns]
        chances = self._marginal(known)[tuple(rows[name].to_numpy() for name in known)]
        return np.broadcast_to(chances / chances.sum(axis=-1, keepdims=True), (len(rows), CLASSES))

    def backward(self, pollutant: str) -> np.ndarray:
        """P(the pollutant's class | level), with a row for each level."""
        chances = self._marginal([pollutant]).T
        return chances / chances.sum(axis=1, keepdims=True)

    def _marginal(self, kept: list[str]) -> np.ndarray:
        return self.joint.sum(axis=tuple(axis for axis, name in enumerate(self.pollutants) if name not in kept))


def _linked(network: Network) -> list[str]:
    """A junction tree needs a connected graph, and the other nodes say nothing of the target."""
    linked, families = {network.target}, [{node, *parents} for node, parents in network.parents.items()]
    for _ in families:
        linked = linked.union(*(family for family in families if family & linked))
    return [*(node for node in network.parents if node in linked - {network.target}), network.target]
