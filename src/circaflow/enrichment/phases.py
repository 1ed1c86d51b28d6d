"""Phase set enrichment: whether a set's genes peak together (Zhang et al. 2016)."""

import numpy as np
import pandas as pd

from circaflow.enrichment.sets import GeneSets
from circaflow.stats import circular

_TERMS = np.arange(1, 13)


def kuiper_tail(statistic: np.ndarray, size: np.ndarray) -> np.ndarray:
    """The chance of a larger Kuiper's V in a uniform sample, as corrected by Stephens (1970).

    >>> kuiper_tail(np.array([1.747e-4]), np.array([1e8])).round(3)
    array([0.05])
    """
    scaled = statistic * (np.sqrt(size) + 0.155 + 0.24 / np.sqrt(size))
    # The series converges slowly below this, where it is 1 to ten places.
    squares = (np.maximum(scaled, 0.4)[:, None] * _TERMS) ** 2
    return np.minimum(2 * np.sum((4 * squares - 1) * np.exp(-2 * squares), axis=1), 1)


def phase_set_enrichment(peak_time: pd.Series, sets: GeneSets, period: float = 24) -> pd.DataFrame:
    """Test the peak times of each set's cycling genes with Kuiper's test (Zhang et al. 2016).

    Parameters
    ----------
    peak_time
        In hours, for every cycling gene. These are the background.

    Returns
    -------
    DataFrame
        By set: `genes`, their mean `peak_time`, its `concentration` from 0 to 1, and two tests.
        `kuiper`, `p` and `q` compare the set with the other cycling genes; those that end in
        `_uniform` compare it with an even spread, which a tissue's genes seldom have.
    """
    peak_time = peak_time.dropna()
    turns = pd.Series(circular.wrap(peak_time, period) / period, peak_time.index).sort_values()
    sets = sets.among(turns.index)
    total, size, place = len(turns), sets.sizes, turns.to_numpy()
    # Genes that peak at the very same time enter the background together.
    before, through = (np.searchsorted(place, place, side) / total for side in ("left", "right"))
    background, uniform = np.empty((2, len(size)))
    for rows, members in sets.by_size():
        uniform[rows] = _kuiper(place[members], place[members])
        background[rows] = _kuiper(before[members], through[members])
    background *= total / (total - size)  # from all genes to those outside the set

    mean = sets.members @ np.exp(2j * np.pi * place) / size
    return sets.results(
        peak_time=circular.wrap(np.angle(mean) / (2 * np.pi) * period, period),
        concentration=np.abs(mean),
        kuiper=background,
        p=kuiper_tail(background, size * (total - size) / total),
        kuiper_uniform=uniform,
        p_uniform=kuiper_tail(uniform, size),
    )


def _kuiper(before: np.ndarray, through: np.ndarray) -> np.ndarray:
    """Kuiper's V, given the expected distribution just before and at each sorted member."""
    steps = np.linspace(0, 1, before.shape[1] + 1)
    return np.max(steps[1:] - through, axis=1) + np.max(before - steps[:-1], axis=1)
