"""Samples folded onto one period, and the umbrella-shaped orders that RAIN tries on them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from circaflow.errors import InputError

MOST_POSITIONS = 48
_TICKS_PER_HOUR = 60


def sampling_step(time: np.ndarray) -> float:
    """The longest step, in whole minutes, of which all gaps between the times are multiples."""
    ticks = np.rint((time - time.min()) * _TICKS_PER_HOUR).astype(np.int64)
    return max(int(np.gcd.reduce(ticks)), 1) / _TICKS_PER_HOUR


def is_on_grid(time: np.ndarray, period: float, most: float = MOST_POSITIONS) -> bool:
    """Whether the times fill at least four, and half, of some evenly spaced times of day."""
    step = sampling_step(time)
    positions = period / step
    if positions > most or not math.isclose(positions, round(positions)):
        return False
    filled = np.unique(np.rint((time - time.min()) / step) % round(positions)).size
    return filled >= max(4, positions / 2)


@dataclass(frozen=True)
class Umbrellas:
    """Every peak position with every fall of 30% to 70% of the period, rounded outward."""

    position: np.ndarray  # of each sample
    positions: int

    def __post_init__(self) -> None:
        filled = np.unique(self.position).size
        if filled < 3:
            raise InputError(
                f"The samples come from {filled} time(s) of day. Telling a rhythm from a "
                "difference needs at least three, and six are far better."
            )

    @cached_property
    def shapes(self) -> np.ndarray:
        """The peak position and the fall's length of each umbrella, in R's order."""
        count = self.positions
        longest, shortest = math.ceil((1 - 0.3) * count), math.floor((1 - 0.7) * count)
        falls = range(min(longest, count - 1), max(shortest, 1) - 1, -1)
        return np.array([(peak, fall) for peak in range(count) for fall in falls])

    @cached_property
    def above(self) -> np.ndarray:
        """For each umbrella, 1 where it puts the row's position above the column's."""
        peak, fall = self.shapes.T[:, :, None]
        lag = (np.arange(self.positions) - peak) % self.positions
        rise = np.where(lag == 0, self.positions, lag)
        falling = (lag[:, :, None] < lag[:, None, :]) & (lag <= fall)[:, None, :]
        rising = (rise[:, :, None] > rise[:, None, :]) & (rise >= fall)[:, None, :]
        return (falling | rising).astype(np.float32)

    def group_sizes(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The distinct counts of values at each position, and which of them each gene has."""
        members = (self.position[:, None] == np.arange(self.positions)).astype(np.float32)
        gaps = np.isnan(values)
        if not gaps.any():
            return members.sum(axis=0, keepdims=True).astype(int), np.zeros(len(values), int)
        sizes = np.ascontiguousarray((~gaps @ members).astype(np.int32))
        rows = sizes.view(f"V{sizes.itemsize * self.positions}").ravel()
        _, first, which = np.unique(rows, return_index=True, return_inverse=True)
        return sizes[first].astype(int), which

    def wins(self, values: np.ndarray) -> np.ndarray:
        """For each gene and pair of positions, count how often the first has the larger value."""
        order = np.argsort(self.position, kind="stable")
        position = self.position[order]
        count = _wins_by_comparing if len(order) <= 64 else _wins_by_sorting
        return count(values[:, order], position, self.positions).reshape(len(values), -1)


def _wins_by_comparing(values: np.ndarray, position: np.ndarray, positions: int) -> np.ndarray:
    """Compare all pairs of samples, which is fastest for a few of them."""
    by_sample = values.T.copy()
    wins = np.zeros((positions, positions, len(values)), np.int16)
    filled, starts = np.unique(position, return_index=True)
    groups = list(zip(filled, np.split(by_sample, starts[1:]), strict=True))
    for higher, samples in groups:
        beats = (samples[:, None, :] > by_sample).sum(axis=0, dtype=np.int16)
        for (lower, others), start in zip(groups, starts, strict=True):
            beats[start : start + len(others)].sum(axis=0, out=wins[higher, lower])
    return wins.reshape(positions**2, -1).astype(np.float32).T


def _wins_by_sorting(values: np.ndarray, position: np.ndarray, positions: int) -> np.ndarray:
    """Count each position's values below each rank, in time nearly linear in the samples."""
    genes, samples = values.shape
    order = np.argsort(values, axis=1)
    ordered = np.take_along_axis(values, order, axis=1)
    # Tied values share their first rank. Missing ones sort last, and take rank zero.
    first = np.zeros((genes, samples), np.int64)
    first[:, 1:] = (ordered[:, 1:] > ordered[:, :-1]) * np.arange(1, samples)
    rank = np.empty_like(first)
    np.put_along_axis(rank, order, np.maximum.accumulate(first, axis=1) * (ordered == ordered), 1)

    below = np.zeros((samples + 1, genes, positions), np.int16 if samples < 2**15 else np.int32)
    below[np.arange(1, samples + 1)[:, None], np.arange(genes), position[order].T] = 1
    for index in range(samples):
        below[index + 1] += below[index]
    beaten = below.reshape(-1, positions).take(rank.T * genes + np.arange(genes), axis=0)
    wins = np.zeros((genes, positions, positions), np.float32)
    for higher in np.unique(position):
        start, stop = np.searchsorted(position, [higher, higher + 1])
        wins[:, higher] = beaten[start:stop].sum(axis=0, dtype=np.int32)
    return wins
