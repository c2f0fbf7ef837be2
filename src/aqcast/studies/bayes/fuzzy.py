"""Fuzzy comprehensive evaluation of a day's level, on the scale of the pollutants' indices."""

import numpy as np

from aqcast.studies.bayes.classes import CLASSES

# Membership peaks mid-class. Peaks at the limits would put half of each class into the one below.
_CENTRES = (25, 75, 125, 175)


def fuzzy_grades(indices: np.ndarray) -> dict[str, np.ndarray]:
    """Each day's grade in each class, from a row of IAQIs, under the two usual operators.

    Memberships r are triangular, and a pollutant's weight w is its share of the day's IAQIs.
    `fuzzy_dominant` is max w·r over the pollutants, and `fuzzy_mean` is Σ w·r.
    """
    memberships = np.stack([np.interp(indices, _CENTRES, peak) for peak in np.eye(CLASSES)], axis=-1)
    counted = np.maximum(indices, 1)  # a day of zeros still needs weights
    weighted = memberships * (counted / counted.sum(axis=1, keepdims=True))[..., None]
    return {"fuzzy_dominant": weighted.max(axis=1), "fuzzy_mean": weighted.sum(axis=1)}
