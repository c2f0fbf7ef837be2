"""How far off past forecasts were, kept as an ensemble of errors for each lead day."""

import numpy as np
from scipy.stats import norm, rankdata

MEMBERS = 200

_QUANTILES = (np.arange(MEMBERS) + 0.5) / MEMBERS
# With few past errors, they are pooled with this many of a wide normal spread.
_FEWEST_ERRORS, _DEFAULT_SIGMA = 40, 0.3


def error_ensemble(errors: np.ndarray) -> np.ndarray:
    """MEMBERS rows of log errors, a column per pollutant, from past out-of-sample errors (NaN: unknown).

    Each column holds evenly spaced quantiles, in the rank order of MEMBERS real cases. That keeps
    how the pollutants err together without the noise of a small sample (the Schaake shuffle).
    """
    random = np.random.default_rng(0)
    errors = errors[~np.isnan(errors).all(axis=1)]
    template = errors[random.permutation(max(len(errors), MEMBERS))[:MEMBERS] % len(errors)] if len(errors) else None
    members = np.empty((MEMBERS, errors.shape[1]))
    for column, past in enumerate(errors.T):
        known = past[~np.isnan(past)]
        if len(known) < _FEWEST_ERRORS:
            padding = _FEWEST_ERRORS - len(known)
            known = np.append(known, norm.ppf((np.arange(padding) + 0.5) / padding) * _DEFAULT_SIGMA)
        order = random.choice(known, MEMBERS)
        if template is not None:
            order = np.where(np.isnan(template[:, column]), order, template[:, column])
        members[:, column] = np.quantile(known - np.median(known), _QUANTILES)[
            rankdata(order, method="ordinal").astype(int) - 1
        ]
    return members.round(4)
