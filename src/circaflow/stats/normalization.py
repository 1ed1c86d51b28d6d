"""Making samples comparable when their loading or composition differs, even with the time of day.

Each sample is centred on the genes that do not change, so the rhythms of others cannot pull it.
"""

import numpy as np

from circaflow.progress import gene_blocks
from circaflow.stats.floors import at_floor
from circaflow.stats.linear_model import centred

FEWEST_GENES = 500
_MOST_BANDS = 8
_ENOUGH_GENES = 6000
_STEEPEST = 1.5
_ERRORS = 2  # standard errors, within which a shift may be chance
_PATTERNS = 3
_PATTERN_STEPS = 4
_MODE_STEPS = 20
_LEAST_AT_MODE = 0.3  # fewer genes may just share a peak time


def by_level(values: np.ndarray) -> np.ndarray:
    """Rows in the order of their mean, with ties settled by their values, not their places."""
    seen = ~np.isnan(values)
    count = np.maximum(seen.sum(axis=1), 1)
    mean = np.sum(values, axis=1, where=seen) / count
    return np.lexsort((np.sum(values**2, axis=1, where=seen).round(7), mean.round(9)))


def normalized(values: np.ndarray) -> np.ndarray | None:
    """Centre log2 `values`, genes by samples. Return None if there is no need, or too few genes.

    The shift's size is found in bands of expression, since a background or a pseudocount damps it
    in the low ones. Values at a detection limit stay there.
    """
    floored = at_floor(values)
    measured = np.count_nonzero(~np.isnan(values) & ~floored, axis=1)
    varies = np.fmin.reduce(values, axis=1) < np.fmax.reduce(values, axis=1)
    order = by_level(values)
    order = order[(varies & (measured >= 0.8 * measured.max()))[order]]
    if len(order) < FEWEST_GENES:
        return None
    order = order[:: -(-len(order) // _ENOUGH_GENES)]
    shift, error, weights = _shift(values[order])
    if np.sqrt(np.mean(shift**2)) < _ERRORS * error:
        return None
    response = centred(values[order]) @ shift / (shift @ shift)
    bands = np.array_split(np.arange(len(order)), min(_MOST_BANDS, len(order) // FEWEST_GENES))
    levels = [np.median(np.nanmean(values[order[band]], axis=1)) for band in bands]
    overall = np.average(response, weights=weights)
    slopes = [1 + np.average(response[band], weights=weights[band]) - overall for band in bands]
    result = np.empty(values.shape)
    for rows in gene_blocks(values, "Normalising"):
        block, seen = values[rows], ~np.isnan(values[rows])
        level = np.sum(block, axis=1, where=seen) / np.maximum(seen.sum(axis=1), 1)
        slope = np.interp(level, levels, np.clip(slopes, 0, _STEEPEST))
        moved = block - np.outer(slope * varies[rows], shift)
        limit = np.where(floored[rows].any(axis=1), np.fmin.reduce(block, axis=1), -np.inf)
        result[rows] = np.where(floored[rows], block, np.maximum(moved, limit[:, None]))
    return result


def _shift(values: np.ndarray) -> tuple[np.ndarray, float, np.ndarray]:
    """Each sample's deviation in the genes that do not change, its error, and the genes' weights.

    A mean that favours quiet genes is right where the others change in all directions alike.
    Where many follow one pattern in one direction, it is moved along that pattern to the mode.
    """
    seen, deviations = ~np.isnan(values), centred(values)
    deviations = centred(values - deviations.sum(axis=0) / np.maximum(seen.sum(axis=0), 1))
    squares = np.sum(deviations**2, axis=1)
    patterns = _patterns(deviations / np.sqrt(squares + np.median(squares) + 1e-24)[:, None])
    # A gene is quiet by its noise. Judged by all its variance, one peak time would win the vote.
    left = squares - np.sum((deviations @ patterns) ** 2, axis=1)
    noise = left / np.maximum(seen.sum(axis=1) - 1 - patterns.shape[1], 1)
    noise = np.maximum(noise + np.median(noise), 1e-24) / 2
    weights = 1 / noise
    shift = weights @ centred(values) / np.maximum(weights @ seen, 1e-300)
    for _ in patterns.T:
        shift += patterns @ _to_mode(centred(values - shift) @ patterns, noise)
    error = np.sqrt(weights**2 @ (squares / seen.sum(axis=1))) / weights.sum()
    return shift - shift.mean(), max(error, 1e-12), weights


def _patterns(deviations: np.ndarray) -> np.ndarray:
    """The leading principal axes, samples by patterns, by subspace iteration from a few genes."""
    axes = deviations[:: len(deviations) // (4 * _PATTERNS)].T
    for _ in range(_PATTERN_STEPS):
        axes = np.linalg.qr(deviations.T @ (deviations @ axes))[0]
    scores = deviations @ axes
    leading = np.linalg.eigh(scores.T @ scores)[1][:, ::-1]
    return axes @ leading[:, : min(_PATTERNS, (len(axes) - 1) // 2)]


def _to_mode(positions: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """The way to where genes are densest, against their skew. With no clear skew, it is zero."""
    scaled = positions / np.sqrt(variance)[:, None]
    lengths = np.maximum(np.linalg.norm(scaled, axis=1), 1e-100)
    scaled *= np.minimum(np.quantile(lengths, 0.96) / lengths, 1)[:, None]
    scaled -= scaled.mean(axis=0)
    root = np.linalg.cholesky(scaled.T @ scaled / len(scaled) + 1e-9 * np.eye(scaled.shape[1]))
    white = scaled @ np.linalg.inv(root).T
    lean = np.sum(white**2, axis=1) @ white
    lean /= max(np.linalg.norm(lean), 1e-100)
    if np.mean((white @ lean) ** 3) < 2 * _ERRORS * np.sqrt(6 / len(positions)):
        return np.zeros(len(lean))
    gauge = np.linalg.solve(root.T, lean)
    along, width, mode = positions @ gauge, variance * (gauge @ gauge), 0.0
    for _ in range(_MODE_STEPS):
        nearness = np.exp(-((along - mode) ** 2) / (2 * width))
        mode = np.average(along, weights=nearness / variance + 1e-300)
    return mode * root @ lean if nearness.mean() >= _LEAST_AT_MODE else np.zeros(len(lean))
