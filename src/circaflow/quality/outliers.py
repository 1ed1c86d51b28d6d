"""Samples that lie far from what their time, condition and covariates predict."""

import numpy as np

from circaflow.quality.linear import filled, steadied

FEWEST_SAMPLES = 6
FEWEST_GENES = 10
_LEAST_CUTOFF = 2.0
_ROUNDS = 5


def outlier_cutoff(distance: np.ndarray) -> float:
    """Twice the typical distance, or Tukey's outer fence on the log scale if that is further."""
    low, high = np.nanquantile(distance, [0.25, 0.75])
    return float(max(_LEAST_CUTOFF, high * (high / low) ** 3))


def find_outliers(
    values: np.ndarray, design: np.ndarray, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each sample's distance from the model, where 1 is typical, and which are outliers.

    The worst are set aside in turn, since an outlier drags its replicates' fit along.
    """
    count = values.shape[1]
    is_outlier = np.zeros(count, bool)
    if count < max(FEWEST_SAMPLES, np.linalg.matrix_rank(design) + 3) or len(values) < FEWEST_GENES:
        return np.full(count, np.nan), is_outlier
    seen, complete = ~np.isnan(values), filled(values, design)
    for _ in range(_ROUNDS):
        distance = _distances(complete, seen, design, ~is_outlier, groups)
        is_far = distance > outlier_cutoff(distance)
        new = np.flatnonzero(is_far & ~is_outlier)
        if not len(new):
            break
        is_outlier[new[np.argsort(-distance[new])[: 1 + count // 20]]] = True
    return distance, is_far


def _distances(
    values: np.ndarray, seen: np.ndarray, design: np.ndarray, used: np.ndarray, groups: np.ndarray
) -> np.ndarray:
    solver = np.linalg.pinv(design * used[:, None], 1e-9)
    leverage = np.einsum("ip,pq,iq->i", design, solver @ solver.T, design, optimize=True)
    expected = np.where(used, 1 - leverage, 1 + leverage)
    squares = np.square(values - values @ solver.T @ design.T) * seen
    # Each gene's variance is taken without the sample, which would otherwise hide in it.
    others = (squares @ used)[:, None] - squares * (used / np.maximum(expected, 0.05))
    df = (seen @ (expected * used))[:, None] - used
    variance = steadied(np.maximum(others, 0) / np.maximum(df, 0.5))
    # A sample that the model fits exactly, such as the only one of its batch, cannot be judged.
    counted = np.where((expected > 0.05) & seen.any(axis=0), expected * seen.sum(axis=0), np.nan)
    distance = np.sqrt(np.sum(squares / variance, axis=0) / counted) + 1e-9
    is_known = np.isfinite(distance)
    typical = np.full(len(distance), np.median(distance[is_known]))
    for group in np.unique(groups):
        members = (groups == group) & is_known
        if members.sum() >= FEWEST_SAMPLES:
            typical[members] = np.median(distance[members])
    return distance / typical
