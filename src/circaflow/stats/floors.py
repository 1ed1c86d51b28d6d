"""Values that cannot go lower: a count of zero, or a reading at the detection limit.

A floor flattens a curve, so a group that lies near it seems to have lost its rhythm. A few steps
of iterated least squares give the values that the model would see with no floor, and weights that
say how little is known of them (McCullagh and Nelder 1989).
"""

from collections.abc import Callable

import numpy as np
from scipy import special

from circaflow.stats.linear_model import LinearFit

_STEPS = 5
_HOPELESS = 0.1  # a value with less chance than this to rise above the floor says nothing
_FEWEST_TIES = 5
_VARIANCE_PRIOR_DF = 3

Fit = Callable[[np.ndarray, np.ndarray], LinearFit]  # of values and weights; it keeps residuals
Working = tuple[np.ndarray, np.ndarray]  # values and their weights


def at_floor(values: np.ndarray) -> np.ndarray:
    """Mark the values that pile up at the least of the matrix, or of their gene.

    Rounding makes as many ties at the top as at the bottom. A floor does not.
    """
    lowest, highest = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    is_lowest = values == lowest[:, None]
    varies = lowest < highest
    ties = varies * (np.count_nonzero(is_lowest, axis=1) - 1)
    top_ties = varies * (np.count_nonzero(values == highest[:, None], axis=1) - 1)
    for genes in (varies, lowest == np.fmin.reduce(lowest)):
        if ties[genes].sum() >= 3 * top_ties[genes].sum() + _FEWEST_TIES:
            return is_lowest & (genes & np.isin(lowest, lowest[ties > 0]))[:, None]
    return np.zeros(values.shape, bool)


def beneath_limit(values: np.ndarray, floored: np.ndarray, typical: float, fit: Fit) -> Working:
    """For Gaussian log values that were raised to a limit. `typical` is a gene's variance."""
    limit = np.fmin.reduce(values, axis=1)[:, None]
    working, weights = values, np.ones(values.shape)
    for _ in range(_STEPS):
        fitted, result = _fitted(fit, working, weights)
        squares = np.nan_to_num(result.variance) * result.df + _VARIANCE_PRIOR_DF * typical
        df = np.maximum(result.df - floored.sum(axis=1) / 2, 0) + _VARIANCE_PRIOR_DF
        sd = np.sqrt(squares / df)[:, None]
        height = np.maximum((fitted - limit) / sd, -2)
        chance, density = special.ndtr(height), np.exp(-(height**2) / 2) / np.sqrt(2 * np.pi)
        mean = height * chance + density
        variance = np.where(height < 6, height * mean + chance - mean**2, 1)
        working = limit + sd * height + (values - limit - sd * mean) / chance
        weights = np.nan_to_num(chance**2 / variance, nan=1)
    return np.where(floored & (chance < _HOPELESS), np.nan, working), weights


def beneath_zero(
    counts: np.ndarray, offsets: np.ndarray, voomed: Working, least_variance: float, fit: Fit
) -> Working:
    """For counts, as a log-linear model has them. `offsets` turn log2 CPM into log2 counts."""
    working, weights = voomed
    for _ in range(_STEPS):
        mean = np.maximum(2 ** (_fitted(fit, working, weights)[0] + offsets), _HOPELESS / 2)
        working = np.log2(mean) - offsets + (counts / mean - 1) / np.log(2)
        poisson = np.nan_to_num(1 / (mean * np.log(2) ** 2))
        weights = np.minimum(voomed[1], 1 / (poisson + least_variance))
    return np.where((counts == 0) & (mean < _HOPELESS), np.nan, working), weights


def _fitted(fit: Fit, values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, LinearFit]:
    result = fit(values, weights)
    return values - result.residuals / np.sqrt(weights), result
