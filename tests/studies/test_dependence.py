"""Each statistic beside a calculation that shares no code with it."""

import numpy as np
import pytest
from scipy import signal, stats

from aqcast.studies.dependence import (
    correlation,
    distance_correlation,
    effective_size,
    grey_grades,
    partial_correlations,
)


def persistent(random, *shape):
    return signal.lfilter([1], [1, -0.9], random.normal(size=shape))


def double_centred(values):
    distances = np.abs(values[:, None] - values)
    return distances - distances.mean(axis=0) - distances.mean(axis=1)[:, None] + distances.mean()


@pytest.mark.parametrize(("size", "decimals"), [(3, 6), (64, 6), (257, 6), (200, 0)])
def test_distance_correlation_is_that_of_the_full_matrices(size, decimals):
    x, noise = np.random.default_rng(size).normal(size=(2, size))
    x, y = (1000 + x).round(decimals), (x**2 + noise).round(decimals)
    a, b = double_centred(x), double_centred(y)
    expected = np.sqrt((a * b).mean() / np.sqrt((a * a).mean() * (b * b).mean()))
    assert distance_correlation(x, y) == pytest.approx(expected, abs=1e-9)


def test_distance_correlation_takes_more_rows_than_a_matrix_could():
    x = np.random.default_rng(0).normal(size=200_000)
    assert distance_correlation(x, 5 - 3 * x) == pytest.approx(1)
    assert distance_correlation(x, np.zeros_like(x)) == 0


def test_effective_size_is_bartletts_sum_over_the_hours_that_are_there():
    random = np.random.default_rng(1)
    hour = np.sort(random.choice(100, 80, replace=False))
    x, y = (series - series.mean() for series in persistent(random, 2, 100)[:, hour])
    total = 0
    for lag in range(1, (hour[-1] - hour[0] + 1) // 5 + 1):
        early, late = np.nonzero(hour[None, :] - hour[:, None] == lag)
        total += len(early) / 80 * (x[early] * x[late]).mean() / x.var() * (y[early] * y[late]).mean() / y.var()
    assert total > 0
    assert effective_size(x, y, hour + 5000) == pytest.approx(80 / (1 + 2 * total))


def test_without_autocorrelation_the_test_is_the_usual_one():
    x, y = np.random.default_rng(2).normal(size=(2, 5))
    found, expected = correlation(x, y, np.arange(5) * 10), stats.pearsonr(x, y)  # no two rows within the lags
    assert (found.r, found.effective_hours, found.p) == pytest.approx((expected.statistic, 5, expected.pvalue))


def test_unrelated_persistent_series_are_seldom_called_related():
    pairs = persistent(np.random.default_rng(3), 400, 2, 1000)
    assert np.mean([stats.pearsonr(x, y).pvalue < 0.05 for x, y in pairs]) > 0.4
    assert 0.02 < np.mean([correlation(x, y, np.arange(1000)).p < 0.05 for x, y in pairs]) < 0.08


def test_partial_correlations_are_those_of_the_inverse_correlation_matrix():
    random = np.random.default_rng(4)
    table = persistent(random, 4, 300).T @ random.normal(size=(4, 4))
    inverse = np.linalg.inv(np.corrcoef(table.T))
    for column, found in enumerate(partial_correlations(table[:, :3], table[:, 3], np.arange(300))):
        r = -inverse[column, 3] / np.sqrt(inverse[column, column] * inverse[3, 3])
        freedom = found.effective_hours - 2 - 2
        t = r * np.sqrt(freedom / (1 - r**2))
        assert (found.r, found.t, found.p) == pytest.approx((r, t, 2 * stats.t.sf(abs(t), freedom)))


def test_a_variable_given_twice_has_no_partial_correlation():
    a, b, y = np.random.default_rng(5).normal(size=(3, 50))
    found = partial_correlations(np.column_stack([a, 2 * a, b]), y, np.arange(50))
    assert np.isnan([one.r for one in found]).tolist() == [True, True, False]


def test_grey_grades_by_hand():
    # Scaled, y is 0, ½, 1 and the gaps are 0, 0, 0; 1, 0, 1; and 0, ¼, 0.
    weather = np.array([[10, 9, 0], [20, 6, 1], [30, 3, 4]], dtype=float)
    assert grey_grades(weather, np.array([1.0, 2, 3])) == pytest.approx([1, 5 / 9, 8 / 9])
