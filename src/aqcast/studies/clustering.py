"""K-means++, with k chosen by the SSE's elbow and the Davies-Bouldin index."""

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.metrics import davies_bouldin_score
from threadpoolctl import threadpool_limits

MOST_CLUSTERS = 13
_TRIAL_ROWS = 2000


def cluster(points: np.ndarray) -> tuple[np.ndarray, pl.DataFrame]:
    """Each row's cluster, and the trial of each k on a seeded sample."""
    # Threads would add in varying order, and so vary the result.
    with threadpool_limits(1):
        trials = try_each_k(np.random.default_rng(0).permutation(points)[:_TRIAL_ROWS])
        k = choose_k(trials)
        labels = KMeans(k, n_init=4, random_state=0).fit_predict(points)
    return labels, trials.with_columns(chosen=pl.col("k") == k)


def try_each_k(points: np.ndarray) -> pl.DataFrame:
    """`sse` is per row."""
    rows = []
    for k in range(1, min(MOST_CLUSTERS, len(points) - 1, len(np.unique(points, axis=0))) + 1):
        fit = KMeans(k, n_init=2, random_state=0).fit(points)
        rows.append((k, fit.inertia_ / len(points), davies_bouldin_score(points, fit.labels_) if k > 1 else None))
    return pl.DataFrame(rows, {"k": pl.Int32, "sse": pl.Float64, "davies_bouldin": pl.Float64}, orient="row")


def choose_k(trials: pl.DataFrame) -> int:
    """The lowest index within one of the elbow, which is where the SSE lies furthest below its chord."""
    sse = trials["sse"].to_numpy()
    elbow = trials["k"][int(np.argmax(np.linspace(sse[0], sse[-1], len(sse)) - sse))]
    near = trials.filter((pl.col("k") - elbow).abs() <= 1)
    return int(near.sort("davies_bouldin", "k", nulls_last=True)["k"][0])
