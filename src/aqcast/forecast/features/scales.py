"""The scales on which errors are about equally large everywhere."""

import numpy as np

from aqcast.air.variables import LOG_OFFSET
from aqcast.forecast.panels import Array

# Ozone sits on a regional background, so its errors grow less than in proportion to its level.
OFFSET = LOG_OFFSET | {"o3": 100.0}


def to_log(values: np.ndarray, pollutant: str) -> Array:
    return np.log(values + np.float32(OFFSET[pollutant]))


def from_log(logs: np.ndarray, pollutant: str) -> np.ndarray:
    return np.maximum(np.exp(logs) - OFFSET[pollutant], 0)


def weather_scale(name: str, values: Array) -> Array:
    """Rain, wind and the mixing height dilute in proportion, so they go on a log scale too."""
    for prefix, offset in {"rain": 0.04, "wind_speed": 0.5, "boundary_layer_height": 50}.items():
        if name.startswith(prefix):
            return np.log(np.maximum(values, 0) + np.float32(offset))
    return values
