"""The scale of a rank regression's errors (Koul, Sievers and McKean 1987)."""

import numpy as np

from circaflow.progress import blocks
from circaflow.rhythm.dodr.rank_regression import MOST_PAIRED_SAMPLES

_COVERED = 0.8
_HUBER_LIMIT = 2 * 1.4826  # in median absolute deviations
_BISECTIONS = 14
# Pairs this near the window's edge count in part, so that rounding error cannot make tau jump.
_EDGE = 0.01


def rank_scale(residuals: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """Estimate tau from how densely the residuals of a fit with so many `slopes` lie together.

    The window, and both corrections for the degrees of freedom, are those of R's Rfit.
    """
    ordered = np.sort(residuals)
    count = np.sum(~np.isnan(ordered), axis=1)
    measure = _window_from_pairs if ordered.shape[1] <= MOST_PAIRED_SAMPLES else _window_by_search
    window, close_pairs = measure(ordered, count)
    close_share = np.maximum(close_pairs, 1) / (count * (count - 1) / 2)
    score_range = np.sqrt(12 * (count - 1) / count)
    tau = 2 * window / close_share / score_range * np.sqrt(count / (count - slopes))

    deviation = np.abs(ordered - _quantile(ordered, count, 0.5)[:, None])
    limit = _HUBER_LIMIT * _quantile(np.sort(deviation), count, 0.5)
    inliers = np.maximum(np.sum(deviation <= limit[:, None], axis=1), 1)
    return tau * (1 + slopes / count * (count / inliers - 1))


def _quantile(ordered: np.ndarray, count: np.ndarray, share: float) -> np.ndarray:
    """Where each row's distribution function reaches `share`: mid-way, if it rests there."""
    rows, place = np.arange(len(ordered)), count * share
    below, above = np.ceil(place - 1e-9).astype(int) - 1, (place + 1e-9).astype(int)
    return (ordered[rows, below] + ordered[rows, above]) / 2


def _window_from_pairs(ordered: np.ndarray, count: np.ndarray) -> np.ndarray:
    first, second = np.triu_indices(ordered.shape[1], 1)
    result = np.empty((2, len(ordered)))
    for rows in blocks(len(ordered), len(first), "Scale", size=50_000):
        size = count[rows]
        gaps = ordered[rows].take(second, axis=1) - ordered[rows].take(first, axis=1)
        gaps.sort()
        window = _quantile(gaps, size * (size - 1) // 2, _COVERED) / np.sqrt(size)
        inside = 0.5 + (1 - gaps / np.maximum(window, 1e-100)[:, None]) / _EDGE
        result[:, rows] = window, np.minimum(np.fmax(inside, 0), 1).sum(axis=1)
    return result


def _window_by_search(ordered: np.ndarray, count: np.ndarray) -> np.ndarray:
    """The same without listing the pairs, whose number grows with the square of the samples."""
    seen = ~np.isnan(ordered)
    low = np.zeros(len(ordered))
    high = _quantile(ordered, count, 0.96) - _quantile(ordered, count, 0.04)
    # All rows are laid along one line, far enough apart for a single search.
    shifted = ordered - ordered[:, :1]
    room = 2 * np.nanmax(shifted, axis=1) + 1
    line = (shifted + (np.cumsum(room) - room)[:, None])[seen]
    starts, own = np.cumsum(count) - count, np.arange(1, len(line) + 1)

    def pairs_within(distance: np.ndarray) -> np.ndarray:
        reach = np.searchsorted(line, line + np.repeat(distance, count), "right")
        return np.add.reduceat(reach - own, starts)

    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        is_short = pairs_within(middle) < _COVERED * count * (count - 1) / 2
        low, high = np.where(is_short, middle, low), np.where(is_short, high, middle)
    window = (low + high) / 2 / np.sqrt(count)
    return np.array([window, pairs_within(window)])
