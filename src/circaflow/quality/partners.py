"""Judging a suspect by the other samples: its replicates, and one that it was swapped with."""

import numpy as np

from circaflow.quality.linear import steadied
from circaflow.stats.linear_model import column_space

_LIKE = 2.5  # times the usual squared distance between replicates
_MOST_LEFT = 0.75  # of each partner's misfit, once their labels are exchanged


def in_noise_units(values: np.ndarray, design: np.ndarray, trusted: np.ndarray) -> np.ndarray:
    space, kept = column_space(design[trusted]), values[:, trusted]
    variance = np.mean((kept - kept @ space @ space.T) ** 2, axis=1)
    return values / np.sqrt(steadied(variance))[:, None]


def is_like_replicates(values: np.ndarray, cells: np.ndarray, sample: int) -> bool:
    """Whether a sample is as near to a replicate as replicates usually are to each other.

    What they share is the biology of their time and condition, however badly a curve fits it.
    """

    def nearest(index: int) -> float:
        others = np.flatnonzero(cells == cells[index])
        gaps = values[:, others[others != index]] - values[:, [index]]
        return float(np.min(np.sum(gaps**2, axis=0), initial=np.inf))

    replicated = np.flatnonzero(np.bincount(cells)[cells] > 1)[:200]
    if not len(replicated):
        return False
    return bool(nearest(sample) < _LIKE * np.median([nearest(index) for index in replicated]))


def find_partner(
    values: np.ndarray, design: np.ndarray, usable: np.ndarray, sample: int
) -> int | None:
    """The sample whose label suits this one, if it is itself better suited by this one's."""
    space = column_space(design)
    residuals = values - values @ space @ space.T
    # Exchanging two columns changes the residual sum of squares by a closed form.
    gaps = values - values[:, [sample]]
    freedom = 2 - np.sum((space - space[sample]) ** 2, axis=1)
    change = np.sum(gaps * (2 * (residuals[:, [sample]] - residuals) + gaps * freedom), axis=0)
    is_other = usable & np.any(design != design[sample], axis=1)
    if not is_other.any():
        return None
    pair = [sample, int(np.flatnonzero(is_other)[change[is_other].argmin()])]
    rest = np.setdiff1d(np.flatnonzero(usable), pair)
    expected = values[:, rest] @ np.linalg.pinv(design[rest], 1e-9).T @ design[pair].T
    kept, exchanged = (
        np.sum((values[:, pair] - fits) ** 2, axis=0) for fits in (expected, expected[:, ::-1])
    )
    return pair[1] if (exchanged < _MOST_LEFT * kept).all() else None
