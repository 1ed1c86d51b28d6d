"""Trends, such as the decay after a serum shock, found from the study as a whole.

Within one day, a gene that only rises looks much like one that cycles. Across genes they differ:
a trend starts at the first time point, and the sharp edges of rhythms lie anywhere in the day.
"""

from dataclasses import replace

import numpy as np
from scipy import special

from circaflow.rhythm.model import RhythmModel
from circaflow.stats.gene_solvers import interactions
from circaflow.stats.linear_model import beyond

_DECAY_RATES = (0.01, 1, 2, 3, 4, 6, 8)  # over the whole course; the first is a straight line
_MOST_TRENDS = 2
_ROTATIONS = 6
_CLEAR_P = 1e-3
_FEWEST_ERRORS = 3.5  # standard errors by which genes must favour a trend over its mirror image
_OVER_ROTATIONS = 3
_LEAST_SHARE = 0.1  # of the clear rhythms; fewer genes do not pay for what a trend costs all others


def find_trends(values: np.ndarray, model: RhythmModel) -> np.ndarray:
    """Samples by shapes. `values` are genes by samples, with no gaps."""
    times = np.unique(model.time)
    progress = (model.time - times[0]) / (np.ptp(times) + np.median(np.diff(times)))
    trends = model.adjusted.trends
    for _ in range(_MOST_TRENDS):
        poll = _Poll(values, replace(model, adjustment=replace(model.adjusted, trends=trends)))
        rate = _DECAY_RATES[poll.best([_shape(progress, rate) for rate in _DECAY_RATES])]
        excess, total = poll.votes(_shape(progress, rate))
        if excess <= max(_FEWEST_ERRORS * total**0.5, _LEAST_SHARE * poll.rhythms()):
            break
        turns = (np.arange(1, _ROTATIONS) - 0.01) / _ROTATIONS
        rivals = [poll.votes(_shape((progress - turn) % 1, rate))[0] for turn in turns]
        if excess < _OVER_ROTATIONS * max(rivals):
            break
        trends = np.c_[trends, _shape(progress, rate)]
    return trends


def _shape(progress: np.ndarray, rate: float) -> np.ndarray:
    shape = np.exp(-rate * progress)
    return (shape - shape.mean()) / shape.std()


class _Poll:
    """Asks which genes a shape describes better than the model's curves do."""

    def __init__(self, values: np.ndarray, model: RhythmModel) -> None:
        self._model, self._flat, self._whole = model, model.flat_space, model.curve_stratum.space
        values = values - values @ self._flat @ self._flat.T
        self._values = values / np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-100)
        left_by_curves, self._cycles = self._fit(self._whole)
        # What is over by the second time point may as well be a peak at dawn.
        left_by_peak, _ = self._fit(self._columns(1.0 * (model.time == model.time.min())))
        self._left_by_rivals = np.minimum(left_by_curves, left_by_peak)

    def _fit(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The share of each gene's variance that `columns` leave, and whether they clearly help."""
        axes = beyond(columns, self._flat)
        left = np.maximum(1 - np.sum((self._values @ axes) ** 2, axis=1), 1e-12)
        df = len(axes) - self._flat.shape[1] - axes.shape[1]
        return left, left < special.betaincinv(df / 2, axes.shape[1] / 2, _CLEAR_P)

    def rhythms(self) -> int:
        return int(self._cycles.sum())

    def _columns(self, shape: np.ndarray) -> np.ndarray:
        return interactions(self._model.conditions.columns, shape[:, None])

    def _followers(self, columns: np.ndarray) -> np.ndarray:
        left, is_clear = self._fit(columns)
        return is_clear & (left < self._left_by_rivals)

    def best(self, shapes: list[np.ndarray]) -> int:
        """Which shape is likeliest for the genes that follow any of them."""
        columns = list(map(self._columns, shapes))
        genes = np.any([self._followers(own) for own in columns], axis=0)
        return int(np.argmin([np.log(self._fit(own)[0][genes]).sum() for own in columns]))

    def votes(self, shape: np.ndarray) -> tuple[int, int]:
        """How many more genes follow `shape` than its mirror image, and how many follow either.

        The mirror image has the same fitted curve, and departs from it in the opposite way.
        """
        columns = self._columns(shape)
        added = beyond(columns, self._whole).shape[1]
        if added < columns.shape[1] or self._model.curve_stratum.df - added < 1:
            return 0, 0
        mirrored = 2 * self._whole @ (self._whole.T @ columns) - columns
        ayes, noes = (int(self._followers(own).sum()) for own in (columns, mirrored))
        return ayes - noes, ayes + noes
