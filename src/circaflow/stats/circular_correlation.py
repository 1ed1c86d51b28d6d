"""Correlations between two sets of times of day (Jammalamadaka and SenGupta 2001, chapter 8)."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

# A mean direction means little unless the Rayleigh test rejects uniformity at about this level.
_RAYLEIGH_P = 0.05


def circular_correlation(first: ArrayLike, second: ArrayLike, period: float = 24) -> float:
    """Correlate the sines of the deviations from each mean direction.

    Times that cover the day evenly have no mean direction. The book's remedy is then used: the
    two directions are those that best explain the sums and the differences of the pairs.

    >>> round(circular_correlation([0, 6, 12, 18], [3, 9, 15, 21]), 6)
    1.0
    """
    a, b = (np.exp(2j * np.pi * np.asarray(times, float) / period) for times in (first, second))
    if len(a) * min(abs(a.mean()), abs(b.mean())) ** 2 > -np.log(_RAYLEIGH_P):
        centres = np.angle([a.mean(), b.mean()])
    else:
        total, gap = np.angle([(a * b).mean(), (a / b).mean()])
        centres = np.array([total + gap, total - gap]) / 2
    sine_a, sine_b = np.sin(np.angle([a, b]) - centres[:, None])
    return float(sine_a @ sine_b / max(np.sqrt((sine_a @ sine_a) * (sine_b @ sine_b)), 1e-12))


def circular_rank_correlation(first: ArrayLike, second: ArrayLike, period: float = 24) -> float:
    """Space each set evenly by rank; compare how well a turn and a mirror image then fit.

    >>> round(circular_rank_correlation([0, 1, 2, 20], [9, 8, 5, 11]), 6)
    -1.0
    """
    ranks = pd.DataFrame(np.mod(np.column_stack([first, second]), period)).rank().to_numpy()
    a, b = np.exp(2j * np.pi * ranks.T / len(ranks))
    return float(abs((a / b).mean()) - abs((a * b).mean()))
