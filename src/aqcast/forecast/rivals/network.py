"""The small neural network that `bp`, `pso-bp` and `two-stage` share."""

import warnings
from collections.abc import Callable

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import MinMaxScaler

HIDDEN_UNITS = 20
_STEPS = 100
_WEIGHT_PENALTY = 0.1

# From scaled inputs and targets to the weights and the biases of both layers.
Start = Callable[[np.ndarray, np.ndarray], tuple[list[np.ndarray], list[np.ndarray]]]


class Network:
    """One hidden layer on min-max scaled values, trained by back-propagation from `start` or from random weights."""

    def __init__(self, inputs: np.ndarray, targets: np.ndarray, start: Start | None = None) -> None:
        is_known = ~np.isnan(inputs)
        self._means = np.nansum(inputs, axis=0) / np.maximum(is_known.sum(axis=0), 1)
        self._is_used = is_known.any(axis=0)
        self._inputs, self._targets = MinMaxScaler((-1, 1), clip=True), MinMaxScaler((-1, 1))
        inputs, targets = self._inputs.fit_transform(self._filled(inputs)), self._targets.fit_transform(targets)
        targets = targets[:, 0] if targets.shape[1] == 1 else targets
        self._layers = MLPRegressor(
            hidden_layer_sizes=[HIDDEN_UNITS], activation="tanh", solver="lbfgs", alpha=_WEIGHT_PENALTY, random_state=0
        )
        with warnings.catch_warnings():
            # Stopping early is meant: it keeps the network from learning its few days by heart.
            warnings.simplefilter("ignore", ConvergenceWarning)
            if start:
                # scikit-learn takes starting weights only once a fit has laid the layers out.
                self._layers.set_params(max_iter=1, warm_start=True).fit(inputs, targets)
                self._layers.coefs_, self._layers.intercepts_ = start(inputs, targets)
            self._layers.set_params(max_iter=_STEPS).fit(inputs, targets)

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        scaled = self._layers.predict(self._inputs.transform(self._filled(inputs)))
        return self._targets.inverse_transform(scaled.reshape(len(inputs), -1))

    def _filled(self, inputs: np.ndarray) -> np.ndarray:
        """A missing input counts as its mean, and one that training never saw is left out."""
        return np.where(np.isnan(inputs), self._means, inputs)[:, self._is_used]
