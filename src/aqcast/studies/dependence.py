"""Measures of how two hourly series depend on each other."""

from typing import NamedTuple

import numpy as np
from scipy import fft, special

GREY_RESOLUTION = 0.5
_LEAST_VARIANCE = 1e-10


class Correlation(NamedTuple):
    r: float
    effective_hours: float
    t: float
    p: float


def correlation(x: np.ndarray, y: np.ndarray, hour: np.ndarray, held_fixed: int = 0) -> Correlation:
    """Pearson's r with the two-sided test of t = r·√(n − q − 2)/√(1 − r²), n being the effective size."""
    r, n = float(np.corrcoef(x, y)[0, 1]), effective_size(x, y, hour)
    if (freedom := n - held_fixed - 2) <= 0:
        return Correlation(r, n, np.nan, np.nan)
    t = r * np.sqrt(freedom / max(1 - r**2, np.finfo(float).eps))
    return Correlation(r, n, t, 2 * special.stdtr(freedom, -abs(t)))


def effective_size(x: np.ndarray, y: np.ndarray, hour: np.ndarray) -> float:
    """Bartlett's n / (1 + 2·Σ (nₖ/n)·ρx(k)·ρy(k)) over lags up to a fifth of the span, and at most n.

    `hour` numbers the rows' hours in rising order; nₖ pairs of rows lie k hours apart.
    """
    n, span = len(x), int(hour[-1] - hour[0]) + 1
    lags = span // 5
    grid = np.zeros((3, fft.next_fast_len(span + lags, real=True)))
    grid[:, hour - hour[0]] = x - x.mean(), y - y.mean(), np.ones(n)
    of_x, of_y, pairs = fft.irfft(np.abs(fft.rfft(grid)) ** 2, grid.shape[1])[:, : lags + 1]
    terms = of_x * of_y / np.maximum(pairs, 1)
    return n / max(1.0, 1 + 2 * terms[1:].sum() / terms[0])


def partial_correlations(weather: np.ndarray, y: np.ndarray, hour: np.ndarray) -> list[Correlation]:
    """Each column's correlation with `y`, after regressing both on the other columns. NaN if those explain either."""
    both = np.vstack([weather.T, y])
    both = (both - both.mean(axis=1, keepdims=True)) / both.std(axis=1, keepdims=True)
    products, count, found = both @ both.T, weather.shape[1], []
    for column in range(count):
        others, pair = np.delete(np.arange(count), column), np.array([column, count])
        slopes, _, rank, _ = np.linalg.lstsq(products[np.ix_(others, others)], products[np.ix_(others, pair)])
        left = both[pair] - slopes.T @ both[others]
        is_explained = left.var(axis=1).min() < _LEAST_VARIANCE
        found.append(Correlation(*[np.nan] * 4) if is_explained else correlation(left[0], left[1], hour, int(rank)))
    return found


def grey_grades(weather: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each column's mean of (Δmin + ρ·Δmax) / (Δ + ρ·Δmax), Δ being its gap from `y` after min-max scaling."""
    gaps = np.abs((weather - weather.min(axis=0)) / np.ptp(weather, axis=0) - ((y - y.min()) / np.ptp(y))[:, None])
    reach = GREY_RESOLUTION * gaps.max() or 1.0
    return ((gaps.min() + reach) / (gaps + reach)).mean(axis=0)


def distance_correlation(x: np.ndarray, y: np.ndarray) -> float:
    """Székely's distance correlation, exactly, in O(n log n) time and O(n) memory."""
    n, x, y = len(x), x - x.mean(), y - y.mean()
    a, b = _distance_sums(x), _distance_sums(y)

    def covariance(products: float, one: np.ndarray, other: np.ndarray) -> float:
        return max(0.0, products / n**2 - 2 * (one @ other) / n**3 + one.sum() * other.sum() / n**4)

    # Σ|Δx||Δy| is ΣΔxΔy with the sign turned on the pairs where x and y move apart.
    products = 2 * n * (x @ y) - 4 * _discordant_sum(x, y)
    spread = np.sqrt(covariance(2 * n * (x @ x), a, a) * covariance(2 * n * (y @ y), b, b))
    return float(np.sqrt(covariance(products, a, b) / spread)) if spread else 0.0


def _distance_sums(x: np.ndarray) -> np.ndarray:
    """Each value's summed distance from all the others."""
    order, sums = np.argsort(x), np.empty(len(x))
    rising = x[order]
    sums[order] = (2 * np.arange(1, len(x) + 1) - len(x)) * rising + rising.sum() - 2 * rising.cumsum()
    return sums


def _discordant_sum(x: np.ndarray, y: np.ndarray) -> float:
    """ΣΔxΔy over the pairs where it is negative, by a radix sort on y's rank from the highest bit.

    Rows that agree in the higher bits lie together in the order of x, so there a 1 before a 0 is such a pair.
    """
    order = np.argsort(x)
    x, y = x[order], y[order]
    rank, total = np.unique(y, return_inverse=True)[1], 0.0
    for bit in reversed(range(int(rank.max()).bit_length())):
        is_high = (rank >> bit & 1).astype(bool)
        low, high = np.flatnonzero(~is_high), np.flatnonzero(is_high)
        group = rank >> (bit + 1)
        starts = np.flatnonzero(np.diff(group, prepend=-1))
        first_high = np.zeros(group.max() + 1, dtype=int)
        first_high[group[starts]] = np.searchsorted(high, starts)
        # The high rows before each low one in its group are high[start:end].
        start, end = first_high[group[low]], low - np.arange(len(low))
        x_low, y_low, x_high, y_high = x[low], y[low], x[high], y[high]
        running = np.zeros((3, len(high) + 1))
        np.cumsum([x_high, y_high, x_high * y_high], axis=1, out=running[:, 1:])
        sum_x, sum_y, sum_xy = running.take(end, axis=1) - running.take(start, axis=1)
        total += ((end - start) * x_low - sum_x) @ y_low - x_low @ sum_y + sum_xy.sum()
        x, y = np.concatenate([x_low, x_high]), np.concatenate([y_low, y_high])
        rank = np.concatenate([rank[low], rank[high]])
    return total
