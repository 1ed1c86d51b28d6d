"""False discovery rates."""

import numpy as np
from numpy.typing import ArrayLike


def benjamini_hochberg(p: ArrayLike, weights: ArrayLike | None = None) -> np.ndarray:
    """Convert p-values to q-values (Benjamini and Hochberg 1995). Missing ones do not count.

    Positive `weights` that are independent of the null p-values give some tests a larger share
    of the error budget (Genovese, Roeder and Wasserman 2006).

    >>> benjamini_hochberg([0.01, np.nan, 0.04])
    array([0.02,  nan, 0.04])
    """
    p = np.asarray(p, dtype=float)
    tested = np.flatnonzero(~np.isnan(p))
    values = p[tested]
    if weights is not None and tested.size:
        shares = np.asarray(weights, dtype=float)[tested]
        values = values * shares.mean() / shares
    descending = np.argsort(-values)
    adjusted = values[descending] * tested.size / np.arange(tested.size, 0, -1)
    q = np.full(p.shape, np.nan)
    q[tested[descending]] = np.minimum(np.minimum.accumulate(adjusted), 1)
    return q
