"""Trends, such as the decay after a serum shock, found from the study as a whole.

Within one day, a gene that only rises looks much like one that cycles. Across genes they differ:
a trend starts at the first time point, and the sharp edges of rhythms lie anywhere in the day.
"""

import numpy as np
from scipy import special

from circaflow.rhythm.model import RhythmModel
from circaflow.stats.gene_solvers import interactions
from circaflow.stats.linear_model import beyond

_DECAY_RATES = (0.01, 1, 2, 3, 4, 6, 8)  # over the whole course; the first is a straight line
_SLOW, _FAST = 1, 5  # blends of these two come close to all the others
_VARIED = 2  # times the noise, along the axis that tells genes' rates apart
_ROTATIONS = 6
_CLEAR_P = 1e-3
_FEWEST_ERRORS = 2.8  # standard errors by which genes must favour a trend over its mirror image
_CLEAR_VOTE = 0.8  # nine to one; the waveforms of real rhythms give lesser majorities
_OVER_ROTATIONS = 1.3
_LEAST_SHARE = 0.1  # of the clear rhythms; fewer genes do not pay for what a trend costs all others


def find_trends(values: np.ndarray, model: RhythmModel) -> np.ndarray:
    """Samples by shapes. `values` are genes by samples, with no gaps."""
    times = np.unique(model.time)
    progress = (model.time - times[0]) / (np.ptp(times) + np.median(np.diff(times)))
    shapes, poll = [_shape(progress, rate) for rate in _DECAY_RATES], _Poll(values, model)
    best = poll.best(shapes)
    excess, total = poll.votes(shapes[best])
    if excess <= max(
        _FEWEST_ERRORS * total**0.5, _CLEAR_VOTE * total, _LEAST_SHARE * poll.rhythms()
    ):
        return model.adjusted.trends
    turns = (np.arange(1, _ROTATIONS) - 0.01) / _ROTATIONS
    rivals = [poll.votes(_shape((progress - turn) % 1, _DECAY_RATES[best]))[0] for turn in turns]
    if excess < _OVER_ROTATIONS * max(rivals):
        return model.adjusted.trends
    pair = np.c_[shapes[_SLOW], shapes[_FAST]]
    return pair if poll.needs_both(shapes, shapes[best], pair) else shapes[best][:, None]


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
        return interactions(self._model.conditions.columns, shape.reshape(len(shape), -1))

    def _followers(self, columns: np.ndarray) -> np.ndarray:
        left, is_clear = self._fit(columns)
        return is_clear & (left < self._left_by_rivals)

    def best(self, shapes: list[np.ndarray]) -> int:
        """Which shape is likeliest for the genes that follow any of them."""
        columns = list(map(self._columns, shapes))
        genes = np.any([self._followers(own) for own in columns], axis=0)
        return int(np.argmin([np.log(self._fit(own)[0][genes]).sum() for own in columns]))

    def needs_both(self, shapes: list[np.ndarray], single: np.ndarray, pair: np.ndarray) -> bool:
        """Whether the genes that follow a trend differ in its rate, and the design can allow it."""
        if not self._can_add(self._columns(pair)):
            return False
        genes = np.any([self._followers(self._columns(shape)) for shape in shapes], axis=0)
        one, two = (
            self._fit(self._columns(own))[0][genes]
            for own in (single, np.c_[single, pair[:, 0] - pair[:, 1]])
        )
        terms = self._model.mean_count
        df = len(single) - self._flat.shape[1] - 2 * terms
        return bool(np.mean((one - two) / terms / (two / df)) > _VARIED)

    def _can_add(self, columns: np.ndarray) -> bool:
        added = beyond(columns, self._whole).shape[1]
        return added == columns.shape[1] and self._model.curve_stratum.df > added

    def votes(self, shape: np.ndarray) -> tuple[int, int]:
        """How many more genes follow `shape` than its mirror image, and how many follow either.

        The mirror image has the same fitted curve, and departs from it in the opposite way.
        """
        columns = self._columns(shape)
        if not self._can_add(columns):
            return 0, 0
        mirrored = 2 * self._whole @ (self._whole.T @ columns) - columns
        ayes, noes = (int(self._followers(own).sum()) for own in (columns, mirrored))
        return ayes - noes, ayes + noes
