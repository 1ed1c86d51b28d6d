"""Weighing the readings of time and of condition against each other."""

from dataclasses import dataclass

import numpy as np

from circaflow.quality.linear import steadied
from circaflow.quality.swaps import ClockReading, group_curves, read_clock, read_condition
from circaflow.study.basis import cosinor_design


@dataclass(frozen=True)
class Labels:
    """What the genes say of each sample. Its `time` is missing where they cannot tell."""

    time: np.ndarray
    is_mistimed: np.ndarray
    group: np.ndarray


def read_labels(
    rhythmic: np.ndarray,
    clock: np.ndarray | None,
    differing: np.ndarray,
    hours: np.ndarray,
    waves: np.ndarray,
    groups: np.ndarray,
    period: float,
    usable: np.ndarray,
) -> Labels:
    """Read times from the `rhythmic` or known `clock` genes, and groups from `differing` ones."""
    closest, count = read_condition(differing, waves, groups, usable), groups.max() + 1
    usable = usable & (closest == groups)
    told, is_mistimed = np.full(len(hours), np.nan), np.zeros(len(hours), bool)
    for group in range(count if waves.shape[1] > 1 else 0):
        own = (groups == group) & ~np.isnan(hours)
        readings = [
            read_clock(genes[:, own], hours[own], period, usable[own])
            for genes in (rhythmic, clock)
            if genes is not None
        ]
        if reading := _most_credible(*readings):
            told[own], is_mistimed[own] = reading.time, reading.is_mismatch
    # Where conditions differ in phase, a wrong time can pass for a wrong condition.
    is_doubtful = (closest != groups) & ~np.isnan(told)
    if is_doubtful.any():
        design, regrouped = (group_curves(codes, count, waves) for codes in (groups, closest))
        retimed = group_curves(groups, count, cosinor_design(np.nan_to_num(told), period))
        values = np.vstack([rhythmic, differing])
        is_retimed = _fits_better(values, design, usable & ~is_mistimed, retimed, regrouped)
        closest = np.where(is_doubtful & is_retimed, groups, closest)
    return Labels(told, is_mistimed, closest)


def _most_credible(
    by_any: ClockReading | None, by_known: ClockReading | None = None
) -> ClockReading | None:
    """Prefer the known clock genes, unless they do much worse, as in a clock knockout."""
    if by_any and by_known:
        own, known = (np.median(np.abs(reading.error)) for reading in (by_any, by_known))
        return by_any if known > 2 * own else by_known
    return by_any or by_known


def _fits_better(
    values: np.ndarray, design: np.ndarray, used: np.ndarray, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    """Whether each sample fits its row of the design `first` better than that of `second`."""
    coefficients = values[:, used] @ np.linalg.pinv(design[used], 1e-9).T
    variance = steadied(np.mean((values - coefficients @ design.T)[:, used] ** 2, axis=1))
    costs = [(1 / variance) @ (values - coefficients @ rows.T) ** 2 for rows in (first, second)]
    return costs[0] < costs[1]
