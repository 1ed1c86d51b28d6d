"""Quantile normalisation (Bolstad et al. 2003, Bioinformatics 19:185)."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def doubled_ranks(values: Floats) -> tuple[Floats, NDArray[np.int32]]:
    """Return the sorted values, and twice each value's rank from 0, with ties averaged."""
    order = np.argsort(values)
    ordered = values[order]
    edges = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True])
    ranks = np.empty(len(values), dtype=np.int32)
    ranks[order] = np.repeat(edges[:-1] + edges[1:] - 1, np.diff(edges))
    return ordered, ranks


def half_steps(ordered: Floats) -> Floats:
    """Return sorted values with their midpoints between them, to look up by doubled rank."""
    return _stretch(ordered, 2 * len(ordered) - 1)


def normalize_quantiles(values: Floats) -> Floats:
    """Give every column the columns' mean distribution. Missing values stay missing."""
    present = ~np.isnan(values)
    target = np.zeros(len(values))
    ranks = []
    for column, keep in zip(values.T, present.T, strict=True):
        ordered, column_ranks = doubled_ranks(column[keep])
        target += _stretch(ordered, len(values)) / values.shape[1]
        ranks.append(column_ranks)
    normalized = np.full(values.shape, np.nan, order="F")
    for column, keep, column_ranks in zip(normalized.T, present.T, ranks, strict=True):
        column[keep] = _stretch(target, 2 * len(column_ranks) - 1)[column_ranks]
    return normalized


def _stretch(ordered: Floats, length: int) -> Floats:
    return np.interp(np.linspace(0, len(ordered) - 1, length), np.arange(len(ordered)), ordered)
