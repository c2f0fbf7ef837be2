"""The network of `bp`, whose training starts from the weights that a particle swarm finds."""

import numpy as np
from pymoo.algorithms.soo.nonconvex.pso import PSO
from pymoo.core.evaluator import Evaluator
from pymoo.core.problem import Problem
from pymoo.operators.sampling.rnd import FloatRandomSampling
from pymoo.problems.static import StaticProblem

from aqcast.forecast.rivals import bp
from aqcast.forecast.rivals.interface import Evidence, Forecaster
from aqcast.forecast.rivals.network import HIDDEN_UNITS

_PARTICLES, _GENERATIONS = 20, 25
_LARGEST_WEIGHT = 0.5
# The swarm only has to find a good start, so it is judged on an even sample.
_MOST_ROWS = 500


def train(evidence: Evidence) -> Forecaster:
    return bp.train(evidence, start=swarm_weights)


def swarm_weights(inputs: np.ndarray, targets: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray]]:
    sample = np.linspace(0, len(inputs) - 1, min(len(inputs), _MOST_ROWS)).astype(int)
    inputs, targets = inputs[sample].astype(np.float32), targets[sample]
    problem = Problem(n_var=(inputs.shape[1] + 2) * HIDDEN_UNITS + 1, n_obj=1, xl=-_LARGEST_WEIGHT, xu=_LARGEST_WEIGHT)
    swarm = PSO(_PARTICLES, FloatRandomSampling(), w=0.7, c1=1.5, c2=1.5, adaptive=False)
    swarm.setup(problem, termination=("n_gen", _GENERATIONS), seed=0)
    while swarm.has_next():
        particles = swarm.ask()
        hidden, output, hidden_bias, output_bias = _layers(particles.get("X").astype(np.float32))
        predicted = (np.tanh(inputs @ hidden + hidden_bias[:, None]) @ output)[..., 0] + output_bias
        errors = np.mean((predicted - targets) ** 2, axis=1, keepdims=True)
        Evaluator().eval(StaticProblem(problem, F=errors), particles)
        swarm.tell(particles)
    best = [part[0] for part in _layers(swarm.result().X[None])]
    return best[:2], best[2:]


def _layers(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each particle's position as the weights of both layers, then their biases."""
    units = positions[:, :-1].reshape(len(positions), -1, HIDDEN_UNITS)
    return units[:, :-2], units[:, -2, :, None], units[:, -1], positions[:, -1:]
