import lightgbm
import numpy as np
import pytest

from aqcast.forecast.tree_paths import path_contributions


def explained(features, target, **settings):
    booster = lightgbm.train({"verbose": -1, "num_threads": 1} | settings, lightgbm.Dataset(features, target), 30)
    return booster, path_contributions(booster, booster.model_to_string(), features)


@pytest.fixture
def features():
    values = np.random.default_rng(0).normal(size=(600, 4))
    values[::9, 0] = np.nan
    return values


def test_the_parts_add_up_to_each_prediction_and_follow_the_shapley_values(features):
    booster, parts = explained(features, np.nan_to_num(features[:, 0]) * (1 + (features[:, 1] > 0)) + features[:, 2])
    shapley = booster.predict(features, pred_contrib=True)
    np.testing.assert_allclose(parts.sum(axis=1) + shapley[:, -1], booster.predict(features), atol=1e-4)
    assert np.corrcoef(parts.ravel(), shapley[:, :-1].ravel())[0, 1] > 0.97


def test_with_single_splits_they_are_the_shapley_values(features):
    booster, parts = explained(features, features[:, 1] - features[:, 2] ** 2, num_leaves=2)
    np.testing.assert_allclose(parts, booster.predict(features, pred_contrib=True)[:, :-1], atol=1e-4)


def test_trees_with_nothing_to_split_explain_nothing(features):
    assert not explained(features, np.ones(len(features)))[1].any()
