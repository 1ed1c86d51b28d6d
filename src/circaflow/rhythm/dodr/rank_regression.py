"""Regression with Wilcoxon scores, for all genes at once (Hettmansperger and McKean 2011).

Arrays are genes by samples, with NaN for a missing value. Jaeckel's dispersion is, up to a
factor, the sum of the absolute differences between all pairs of residuals.
"""

import numpy as np

from circaflow.progress import blocks
from circaflow.stats.linear_model import column_space

# Beyond these sizes, pairs cost more than sorting, and the dispersion is smooth enough for it.
MOST_PAIRED_SAMPLES = 64
_MOST_PAIRED_COLUMNS = 12
_SORTING_STEPS = 16
# How far the corner of |x| is rounded at each Newton step, in units of the gene's noise.
FINE = np.geomspace(0.1, 3e-4, 12, dtype=np.float32)
COARSE = np.geomspace(0.1, 1e-3, 6, dtype=np.float32)
# Both keep a step short where the loss is nearly flat. Neither moves the minimum.
_DAMPING = 0.02
_LARGEST_DUAL = 0.93


def rank_residuals(start: np.ndarray, design: np.ndarray, rounding: np.ndarray) -> np.ndarray:
    """Move least-squares residuals, of size about one, to those of least dispersion.

    The `COARSE` rounding finds the dispersion, and the `FINE` one the residuals too.
    """
    basis = column_space(design - design.mean(axis=0))
    if len(basis) > MOST_PAIRED_SAMPLES or basis.shape[1] > _MOST_PAIRED_COLUMNS:
        return _fit_by_sorting(start, basis)
    return start - _fit_by_pairs(start, basis, rounding) @ basis.T


def _pair_differences(samples: int) -> np.ndarray:
    """The matrix that turns a row of samples into the differences of all their pairs."""
    first, second = np.triu_indices(samples, 1)
    return np.eye(samples)[:, first] - np.eye(samples)[:, second]


def _fit_by_pairs(start: np.ndarray, basis: np.ndarray, rounding: np.ndarray) -> np.ndarray:
    """Primal-dual Newton steps on a rounded L1 loss (Chan, Golub and Mulet 1999).

    Where the least dispersion is a plateau, the rounding leads to its middle. Single
    precision is far finer than the last rounding, and twice as fast.
    """
    size = basis.shape[1]
    differences = _pair_differences(len(basis))
    differences = differences[:, np.abs(basis.T @ differences).sum(axis=0) > 1e-9].astype(
        np.float32
    )
    pairs = (basis.T @ differences).astype(np.float32)
    products = (pairs[:, None] * pairs).reshape(size**2, -1).T.copy()
    coefficients = np.zeros((len(start), size))
    for rows in blocks(len(start), pairs.shape[1], "Rank regression", size=60_000):
        missing = np.isnan(start[rows])
        gap = np.where(missing, 0, start[rows]).astype(np.float32) @ differences
        seen = (missing @ np.abs(differences) == 0).astype(np.float32) if missing.any() else 1
        dual = np.zeros_like(gap)
        slope, weight, work = (np.empty_like(gap) for _ in range(3))
        for corner in rounding:
            np.square(gap, out=work)
            work += corner**2
            np.sqrt(work, out=work)
            np.divide(seen, work, out=work)
            np.multiply(gap, work, out=slope)
            np.multiply(dual, slope, out=weight)
            np.subtract(1, weight, out=weight)
            weight *= work
            curvature = weight @ products
            curvature[:, :: size + 1] += _DAMPING / np.sqrt(corner)
            step = np.linalg.solve(curvature.reshape(-1, size, size), (slope @ pairs.T)[..., None])
            coefficients[rows] += step[..., 0]
            gap -= np.matmul(step[..., 0], pairs, out=work)
            work *= weight
            np.clip(np.subtract(slope, work, out=dual), -_LARGEST_DUAL, _LARGEST_DUAL, out=dual)
    return coefficients


def _fit_by_sorting(start: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Descend along the scores of the residuals' ranks, with a step that adapts."""
    best, trial = start.copy(), start
    scores = _scores(start)
    least, step = np.full(len(start), np.inf), np.ones(len(start))
    descent, ranked = np.zeros((len(start), basis.shape[1])), np.empty(start.shape)
    for _ in range(_SORTING_STEPS):
        np.put_along_axis(ranked, np.argsort(trial), scores, axis=1)
        reached, direction = np.nansum(ranked * trial, axis=1), ranked @ basis
        better = reached < least
        step *= np.where(better & (np.sum(direction * descent, axis=1) >= 0), 1.1, 0.5)
        # A step that fails has crossed a crease; the mean of both slopes runs along it.
        descent = np.where(better[:, None], direction, (direction + descent) / 2)
        best[better], least[better] = trial[better], reached[better]
        trial = best - (step[:, None] * descent) @ basis.T
    return best


def _scores(residuals: np.ndarray) -> np.ndarray:
    """Wilcoxon scores of each row's ranks, with squares that sum to n + 1, and zero for gaps."""
    count = np.sum(~np.isnan(residuals), axis=1, keepdims=True)
    rank = np.arange(1, residuals.shape[1] + 1)
    return (rank <= count) * (rank - (count + 1) / 2) * np.sqrt(12 / (count * (count - 1)))


def dispersion(residuals: np.ndarray) -> np.ndarray:
    """Jaeckel's (1972) dispersion of each row."""
    return np.nansum(np.sort(residuals) * _scores(residuals), axis=1)
