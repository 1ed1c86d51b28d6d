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
_NEARLY_ZERO, _HIGH = 0.1, 5  # log2
_LONGEST_STEP = 3  # one wild count must not throw the iteration
_VARIANCE_PRIOR_DF = 3

Fit = Callable[[np.ndarray, np.ndarray], LinearFit]  # of values and weights; it keeps residuals
Working = tuple[np.ndarray, np.ndarray]  # values and their weights


def at_floor(values: np.ndarray) -> np.ndarray:
    """Mark the values that pile up at the least of the matrix, of their gene or of their sample.

    Rounding makes as many ties at the top as at the bottom. A floor does not.
    """
    in_genes = _tied_at_least(values)
    # Normalising moves a limit that all samples had to another value in each.
    least = np.fmin.reduce(values, axis=0)
    is_least = values == least
    ties = np.count_nonzero(is_least, axis=0)
    top_ties = np.count_nonzero(values == np.fmax.reduce(values, axis=0), axis=0)
    is_piled = ties >= 3 * top_ties + _FEWEST_TIES
    return in_genes | is_least & is_piled


def _tied_at_least(values: np.ndarray) -> np.ndarray:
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
    limit = np.max(values, axis=1, where=floored, initial=-np.inf, keepdims=True)
    values = np.where(floored, limit, np.maximum(values, limit))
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
        working = np.log2(mean) - offsets + np.minimum(counts / mean - 1, _LONGEST_STEP) / np.log(2)
        poisson = np.nan_to_num(1 / (mean * np.log(2) ** 2))
        weights = np.minimum(voomed[1], 1 / (poisson + least_variance))
    return np.where((counts == 0) & (mean < _HOPELESS), np.nan, working), weights


def _fitted(fit: Fit, values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, LinearFit]:
    result = fit(values, weights)
    return values - result.residuals / np.sqrt(weights), result


def pseudocount_slopes(values: np.ndarray, means: np.ndarray) -> np.ndarray | None:
    """How much of a change shows at these `means`, if the `values` look like log2(x + 1)."""
    least = np.fmin.reduce(values, axis=None)
    if not (abs(least) < 1 + _NEARLY_ZERO and np.fmax.reduce(values, axis=None) > _HIGH):
        return None
    return 1 - 2 ** -np.nan_to_num(np.maximum(means, _NEARLY_ZERO), nan=_HIGH)
