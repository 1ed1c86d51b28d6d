"""Arithmetic on times of day."""

import numpy as np
from numpy.typing import ArrayLike


def wrap(time: ArrayLike, period: float = 24) -> np.ndarray:
    """Fold times into [0, period).

    >>> wrap([-1, 24, -1e-12])
    array([23.,  0.,  0.])
    """
    folded = np.mod(np.asarray(time, dtype=float), period)
    # A hair under the period would be written to a table as the period itself.
    return np.where(folded > period * (1 - 1e-7), 0.0, folded)


def difference(later: ArrayLike, earlier: ArrayLike, period: float = 24) -> np.ndarray:
    """The shortest way from `earlier` to `later`, in (-period / 2, period / 2].

    >>> difference([1, 0], [23, 12])
    array([ 2., 12.])
    """
    return period / 2 - wrap(period / 2 - np.subtract(later, earlier), period)


def mean(time: ArrayLike, period: float = 24, weights: ArrayLike = 1.0) -> float:
    """The mean direction of the times that are not missing.

    >>> round(mean([23, 3]), 6)
    1.0
    """
    vectors = np.asarray(weights) * np.exp(2j * np.pi * np.asarray(time, dtype=float) / period)
    return float(wrap(np.angle(np.nansum(vectors)) * period / (2 * np.pi), period))
