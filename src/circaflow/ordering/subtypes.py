"""Genes that seem to follow the phases only because both differ between two kinds of sample."""

import numpy as np

from circaflow.ordering.circle import Array
from circaflow.stats.linear_model import column_space

_CLUSTERED = 0.75  # of the variance. The best cut explains 0.64 of a Gaussian's
_COMPONENTS = 3


def marks_a_subtype(genes: Array, position: Array) -> np.ndarray:
    """Mark the columns of samples by genes that two clusters explain better than the phases do.

    `position` has each sample's expected cosine and sine, centred as the genes are. A weak marker
    shows no clusters alone, so those of other genes and of the leading components are tried on it.
    """
    if not genes.size:
        return np.zeros(genes.shape[1], bool)
    genes = genes / np.maximum(np.linalg.norm(genes, axis=0), 1e-12)
    columns = np.hstack([genes, np.linalg.svd(genes, full_matrices=False).U[:, :_COMPONENTS]])
    by_phase = np.square(column_space(position).T @ columns).sum(axis=0)
    cuts = _best_cuts(columns)
    # A clean wave has two humps too, so the clusters must leave half as much as the phases do.
    needed = np.maximum((1 + by_phase) / 2, _CLUSTERED)
    is_clustered = np.square((cuts * columns).sum(axis=0)) > needed
    count = genes.shape[1]
    return np.square(cuts[:, is_clustered].T @ genes).max(axis=0, initial=0) > by_phase[:count]


def _best_cuts(columns: Array) -> Array:
    """For each centred column, the unit contrast of the two clusters that fit it best."""
    ordered, below = np.sort(columns, axis=0), np.arange(1, len(columns))[:, None]
    between = np.square(ordered.cumsum(axis=0)[:-1]) / (below * (len(columns) - below))
    is_high = columns > ordered[between.argmax(axis=0), np.arange(columns.shape[1])]
    contrast = is_high - is_high.mean(axis=0)
    return contrast / np.maximum(np.linalg.norm(contrast, axis=0), 1e-12)
