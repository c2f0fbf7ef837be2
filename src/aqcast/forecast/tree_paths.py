"""Each feature's part in a booster's predictions, by Saabas's method.

Every split on a case's way to its leaf moves the expected value, and the move is credited to the split's feature.
LightGBM's own Shapley values would take half of a national network's daily run.
"""

import re

import lightgbm
import numpy as np
from scipy import sparse

_FIELDS = ("split_feature", "left_child", "right_child", "leaf_value", "internal_value")


def path_contributions(booster: lightgbm.Booster, text: str, features: np.ndarray) -> np.ndarray:
    """By case and feature. With the trees' mean values, each row adds up to its prediction.

    `text` is the booster in LightGBM's text format, which is ten times quicker to read than its JSON.
    """
    fields = (re.findall(rf"\n{name}=(.*)", text) for name in _FIELDS)
    trees = [_by_leaf(features.shape[1], *map(str.split, tree)) for tree in zip(*fields, strict=True)]
    first_leaves = np.cumsum([0, *map(len, trees)])
    leaves = np.reshape(booster.predict(features, pred_leaf=True), (len(features), len(trees))) + first_leaves[:-1]
    starts = np.arange(0, leaves.size + 1, len(trees))
    reached = sparse.csr_array((np.ones(leaves.size), leaves.ravel(), starts), shape=(len(features), first_leaves[-1]))
    return reached @ np.concatenate(trees)


def _by_leaf(
    width: int, splits: list[str], left: list[str], right: list[str], leaves: list[str], inner: list[str]
) -> np.ndarray:
    """Each feature's moves on the way to each leaf. A node comes before its children, and leaf n is child -n - 1."""
    values = [*map(float, inner), *map(float, reversed(leaves))]
    moves = np.zeros((len(values), width))
    for node, (feature, *children) in enumerate(zip(splits, left, right, strict=True)):
        for child in map(int, children):
            moves[child] = moves[node]
            moves[child, int(feature)] += values[child] - values[node]
    return moves[: -len(leaves) - 1 : -1]
