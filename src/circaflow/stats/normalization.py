"""Making samples comparable when their loading or composition differs, even with the time of day.

Each sample is centred on the genes that do not change, so the rhythms of others cannot pull it.
"""

import numpy as np

from circaflow.progress import gene_blocks
from circaflow.stats.floors import at_floor
from circaflow.stats.linear_model import centred

FEWEST_GENES = 500
_MOST_BANDS = 8
_MOST_IN_A_BAND = 1500
_ERRORS = 2  # standard errors, within which a shift may be chance
_PATTERNS = 3
_MODE_STEPS = 20


def by_level(values: np.ndarray) -> np.ndarray:
    """Rows in the order of their mean, with ties settled by their values, not their places."""
    seen = ~np.isnan(values)
    count = np.maximum(seen.sum(axis=1), 1)
    mean = np.sum(values, axis=1, where=seen) / count
    return np.lexsort((np.sum(values**2, axis=1, where=seen).round(7), mean.round(9)))


def normalized(values: np.ndarray) -> np.ndarray | None:
    """Centre log2 `values`, genes by samples. Return None if there is no need, or too few genes.

    The shift is found in bands of expression, since a background or a pseudocount damps it in the
    low ones. Values at a detection limit stay there.
    """
    floored = at_floor(values)
    measured = np.count_nonzero(~np.isnan(values) & ~floored, axis=1)
    varies = np.fmin.reduce(values, axis=1) < np.fmax.reduce(values, axis=1)
    order = by_level(values)
    order = order[(varies & (measured >= 0.8 * measured.max()))[order]]
    if len(order) < FEWEST_GENES:
        return None
    bands = np.array_split(order, min(_MOST_BANDS, len(order) // FEWEST_GENES))
    bands = [band[:: -(-len(band) // _MOST_IN_A_BAND)] for band in bands]
    levels = np.array([np.nanmedian(np.nanmean(values[band], axis=1)) for band in bands])
    shifts, errors = map(np.array, zip(*(_shift(values[band]) for band in bands), strict=True))
    surprise = shifts / errors[:, None]
    in_common = np.mean(surprise.sum(axis=0) ** 2) / len(bands)
    if max(in_common, np.mean(surprise**2)) < _ERRORS**2:
        return None
    result = np.empty(values.shape)
    for rows in gene_blocks(values, "Normalising"):
        block, seen = values[rows], ~np.isnan(values[rows])
        level = np.sum(block, axis=1, where=seen) / np.maximum(seen.sum(axis=1), 1)
        nearness = np.array([np.interp(level, levels, own) for own in np.eye(len(levels))]).T
        moved = block - nearness @ shifts * varies[rows, None]
        limit = np.where(floored[rows].any(axis=1), np.fmin.reduce(block, axis=1), -np.inf)
        result[rows] = np.where(floored[rows], block, np.maximum(moved, limit[:, None]))
    return result


def _shift(values: np.ndarray) -> tuple[np.ndarray, float]:
    """Each sample's deviation in the genes that do not change, and its standard error.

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
    shift += patterns @ [_mode(own, noise) for own in (centred(values - shift) @ patterns).T]
    error = np.sqrt(weights**2 @ (squares / seen.sum(axis=1))) / weights.sum()
    return shift - shift.mean(), max(error, 1e-12)


def _patterns(deviations: np.ndarray) -> np.ndarray:
    """The leading principal axes, samples by patterns."""
    genes, samples = deviations.shape
    count = min(_PATTERNS, (samples - 1) // 2)
    if samples <= genes:
        return np.linalg.eigh(deviations.T @ deviations)[1][:, samples - count :]
    loadings = np.linalg.eigh(deviations @ deviations.T)[1][:, genes - count :]
    return np.linalg.qr(deviations.T @ loadings)[0]


def _mode(positions: np.ndarray, variance: np.ndarray) -> float:
    """Where genes are densest, by mean shift. With no clear skew to say which way, it is zero."""
    scaled = positions / np.sqrt(variance)
    scaled = np.clip(scaled, *np.quantile(scaled, [0.02, 0.98]))
    skew = np.mean((scaled - scaled.mean()) ** 3) / max(scaled.std() ** 3, 1e-300)
    mode = 0.0
    if abs(skew) > 2 * _ERRORS * np.sqrt(6 / len(positions)):
        for _ in range(_MODE_STEPS):
            weights = np.exp(-((positions - mode) ** 2) / (2 * variance)) / variance + 1e-300
            mode = weights @ positions / weights.sum()
    return mode
