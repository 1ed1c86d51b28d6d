"""Samples that look like another time, or another condition, than their label says.

A sample is always read by a model that has not seen it: genes are chosen and curves are fitted on
the other samples, as in ZeitZeiger's cross-validation (Hughey et al. 2016).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from circaflow.quality.linear import effect_sizes, robust_sd, steadied, strongest
from circaflow.stats import circular
from circaflow.stats.linear_model import column_space
from circaflow.study.basis import cosinor_design

FEWEST_SAMPLES = 8
SMALLEST_ERROR = 1 / 8  # of the period
_GENES = 100
_GRID_POINTS = 240
_FALSE_ALARMS = 0.01  # the chance of any flag among a group's samples
_SHARED_SPREAD = 2  # of the evidence, where independent noise in the genes would give 1
_MOST_FOLDS = 24
_ROUNDS = 6


@dataclass(frozen=True)
class ClockReading:
    """The time that each sample's genes tell, and whether it rules out the recorded one."""

    time: np.ndarray
    error: np.ndarray
    is_mismatch: np.ndarray


def read_clock(
    values: np.ndarray, time: np.ndarray, period: float, usable: np.ndarray
) -> ClockReading | None:
    """Tell the time of one condition's samples, or return None if its rhythms cannot."""
    design, count = cosinor_design(time, period), len(time)
    if count < FEWEST_SAMPLES or np.linalg.matrix_rank(design, 1e-6) < 3:
        return None
    grid = period * np.arange(_GRID_POINTS) / _GRID_POINTS
    candidates, trusted = cosinor_design(grid, period), usable.copy()
    told, gain, misfit = np.zeros((3, count))
    for _ in range(_ROUNDS):
        for fold, held, curves in _held_out(values, design, design[:, :1], trusted, time):
            costs = _squared_distances(held, curves @ candidates.T)
            told[fold], misfit[fold] = grid[costs.argmin(axis=1)], costs.min(axis=1)
            gain[fold] = np.sum((held - curves @ design[fold].T) ** 2, axis=0) - misfit[fold]
        error = circular.difference(told, time, period)
        # Genes share noise, so the evidence is scaled by what the other samples show, and a
        # sample that fits no time at all counts for less.
        evidence = np.sqrt(np.maximum(gain, 0) / np.maximum(misfit / np.median(misfit), 1))
        is_far = _is_far(error, time, period)
        if not _distrust(trusted, usable, is_far, evidence):
            break
    if np.quantile(np.abs(error), 2 / 3) > period / 6:  # half of what guessing would give
        return None
    threshold, spread = _threshold(count), max(robust_sd(evidence), 1)
    is_clear = evidence > threshold * spread
    if spread > _SHARED_SPREAD:
        # Whole clocks differ here, by hours, while evidence levels off toward the far side.
        is_remote = np.abs(error) > threshold * robust_sd(error)
        is_clear |= is_remote & (evidence > threshold * spread * 2 / np.pi)
    return ClockReading(told, error, is_far & is_clear)


def read_condition(
    values: np.ndarray, waves: np.ndarray, groups: np.ndarray, usable: np.ndarray
) -> np.ndarray:
    """Return each sample's group: its own, unless it clearly has the profile of another.

    `waves` are the columns that each group has coefficients for, the first being constant.
    """
    count, size, own = len(groups), groups.max() + 1, (np.arange(len(groups)), groups)
    if size < 2 or np.bincount(groups).min() < waves.shape[1] + 3:
        return groups
    design = group_curves(groups, size, waves)
    costs, trusted = np.zeros((count, size)), usable.copy()
    for _ in range(_ROUNDS):
        for fold, held, fits in _held_out(values, design, waves, trusted, groups):
            for group, curves in enumerate(np.hsplit(fits, size)):
                costs[fold, group] = np.sum((held - curves @ waves[fold].T) ** 2, axis=0)
        log_costs = np.log(costs + 1e-9)
        lead = log_costs[own] - log_costs.min(axis=1)
        if not _distrust(trusted, usable, lead > 0, lead):
            break
    closest = costs.argmin(axis=1)
    for sample in np.flatnonzero(closest != groups):
        first, second = groups[sample], closest[sample]
        leaning = log_costs[:, first] - log_costs[:, second]
        home, away = (np.median(leaning[groups == group]) for group in (first, second))
        spread = robust_sd(np.r_[leaning[groups == first] - home, leaning[groups == second] - away])
        is_clear = leaning[sample] - home > _threshold(count) * spread
        if not (is_clear and home < 0 < away and leaning[sample] > away / 3):
            closest[sample] = first
    return closest


def group_curves(groups: np.ndarray, count: int, waves: np.ndarray) -> np.ndarray:
    """A design with its own copy of `waves` for each of `count` groups."""
    members = groups[:, None] == np.arange(count)
    return (members[:, :, None] * waves[:, None]).reshape(len(groups), -1)


def _is_far(error: np.ndarray, time: np.ndarray, period: float) -> np.ndarray:
    """A modest error that all replicates share comes from the waveform, and not from a label."""
    errors = pd.Series(error / period).groupby(circular.wrap(time, period).round(3))
    spread = errors.transform("max") - errors.transform("min")
    is_shared = (errors.transform("size") > 1) & (spread < SMALLEST_ERROR / 2)
    return np.abs(error) >= SMALLEST_ERROR * period * (1 + is_shared.to_numpy())


def _threshold(count: int) -> float:
    return float(-stdtrit(count, _FALSE_ALARMS / 2 / count))


def _distrust(
    trusted: np.ndarray, usable: np.ndarray, is_suspect: np.ndarray, evidence: np.ndarray
) -> bool:
    """Keep the worst suspects out of the next fit, since a wrong label bends the curves."""
    suspects, before = np.flatnonzero(is_suspect), trusted.copy()
    room = min(np.sum(~trusted) + 1 + len(trusted) // 40, max(2, len(trusted) // 4))
    trusted[:] = usable
    trusted[suspects[strongest(evidence[suspects], room)]] = False
    return bool((trusted != before).any())


def _held_out(
    values: np.ndarray, design: np.ndarray, null: np.ndarray, trusted: np.ndarray, key: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Yield each fold's samples, their values, and the others' coefficients, in units of noise.

    The genes are those that `design` fits best against `null`. Folds are spread evenly over `key`.
    """
    order = np.lexsort([np.abs(values).sum(axis=0), key])
    folds = min(len(order), _MOST_FOLDS) if len(order) < 200 else 5
    for start in range(folds):
        fold, used = order[start::folds], trusted.copy()
        used[fold] = False
        training = values[:, used]
        effect, variance = effect_sizes(training, *map(column_space, (design[used], null[used])))
        variance = steadied(variance)
        genes = strongest(effect / variance, _GENES)
        noise = np.sqrt(variance[genes, None])
        coefficients = training[genes] @ np.linalg.pinv(design[used], 1e-9).T
        yield fold, values[np.ix_(genes, fold)] / noise, coefficients / noise


def _squared_distances(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    squares = np.sum(first**2, axis=0)[:, None] + np.sum(second**2, axis=0)
    return np.maximum(squares - 2 * first.T @ second, 1e-9)
