"""The paper's two measures of an ordering: Met_smooth and Stat_err."""

import numpy as np

from circaflow.ordering.circle import Array
from circaflow.ordering.published.autoencoder import CircularFit, fit_autoencoder
from circaflow.ordering.published.seeds import Eigenbasis, eigenbasis
from circaflow.progress import progress

SHUFFLES = 200


def smoothness(eigengenes: Array, angles: Array) -> float:
    """Met_smooth: the mean step around the circle, over that along the first eigengene."""
    around = eigengenes[np.argsort(angles)]
    along = eigengenes[np.argsort(eigengenes[:, 0])]
    circular_steps = np.linalg.norm(around - np.roll(around, 1, axis=0), axis=1)
    return float(circular_steps.mean() / np.linalg.norm(np.diff(along, axis=0), axis=1).mean())


def error_statistic(eigengenes: Array, fit: CircularFit) -> float:
    """Stat_err: how much larger the best line's squared error is than the circle's."""
    line = np.linalg.eigvalsh(np.cov(eigengenes.T))[:-1].sum()
    circle = max(2 * fit.loss, 1e-12)
    return float((line - circle) / circle)


def shuffled_statistics(
    seeds: Array, basis: Eigenbasis, is_projected: bool, shuffles: int, starts: int, seed: int
) -> Array:
    """Stat_err after shuffling each seed gene. Projected samples keep their borrowed basis."""
    ordered = np.sort(seeds, axis=1)  # so that the order of the samples does not matter
    statistics = []
    for number in progress(range(shuffles), "Shuffling"):
        rng = np.random.default_rng([seed, number + 1])
        shuffled = rng.permuted(ordered, axis=1)
        own = basis if is_projected else eigenbasis(shuffled, basis.size)
        eigengenes = own.eigengenes(shuffled)
        statistics.append(error_statistic(eigengenes, fit_autoencoder(eigengenes, rng, starts)))
    return np.array(statistics)
