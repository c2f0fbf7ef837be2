"""The model run as it is."""

from aqcast.air.variables import POLLUTANTS
from aqcast.forecast.rivals.interface import Evidence, Forecaster


def train(evidence: Evidence) -> Forecaster:
    return lambda _, cases: cases.select(POLLUTANTS)
