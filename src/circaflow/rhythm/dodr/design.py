"""The pairs of groups that DODR compares, and the two nested models of each."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from circaflow.errors import InputError
from circaflow.rhythm.model import RhythmModel
from circaflow.stats.linear_model import column_space, indicators
from circaflow.study.basis import Harmonics, cosinor_design
from circaflow.study.conditions import Contrast

FEWEST_VALUES = 4  # in each group, as in R
_ALIKE_NOISE = 1.1  # a ratio of standard deviations


@dataclass(frozen=True)
class PairDesign:
    """The model of the samples in `members`: what two groups share, and how they may differ."""

    members: np.ndarray
    is_second: np.ndarray
    shared: np.ndarray
    differences: np.ndarray
    is_calibrated: bool
    gain: np.ndarray | float = 1.0  # by which each sample's values are multiplied

    @property
    def full(self) -> np.ndarray:
        return np.hstack([self.shared, self.differences])

    def can_test(self) -> bool:
        rank = column_space(self.full).shape[1]
        return rank == self.shared.shape[1] + 2 and rank < len(self.shared)

    def with_equal_noise(self, weights: np.ndarray) -> Self:
        """Scale the samples by the root of their `weights`, if those differ enough to matter."""
        gain = np.sqrt(weights)[:, None]
        # Ranks ignore a common level, so the scaled model needs one too.
        shared = column_space(np.hstack([gain * self.shared, np.ones_like(gain)]))
        scaled = replace(self, shared=shared, differences=gain * self.differences, gain=gain.T)
        return scaled if gain.max() > _ALIKE_NOISE * gain.min() and scaled.can_test() else self


def group_pairs(model: RhythmModel) -> list[Contrast]:
    """The model's contrasts that set one group against one other."""
    pairs = [
        contrast
        for contrast in model.conditions.contrasts
        if contrast.sides is not None and np.count_nonzero(contrast.sides) == 2
    ]
    if model.conditions.codes is None or not pairs:
        raise InputError(
            "DODR compares two groups, and this study has no such contrast. Make `condition` a "
            "column of groups, or use the analysis `differential`, which takes any design."
        )
    return pairs


def pair_members(model: RhythmModel, contrast: Contrast) -> np.ndarray:
    """Mark the samples of the two groups."""
    return contrast.rows[0, model.conditions.codes] != 0


def pair_design(model: RhythmModel, contrast: Contrast) -> PairDesign:
    """Lay out R's model or, in the calibrated preset, one with the study's other terms too."""
    members, period = pair_members(model, contrast), model.settings.period
    is_second = contrast.rows[0, model.conditions.codes][members] > 0
    if min(is_second.sum(), (~is_second).sum()) < FEWEST_VALUES:
        raise InputError(
            f"DODR needs {FEWEST_VALUES} samples in each group of {contrast.name}. "
            "Use the analysis `differential`, which borrows strength across genes."
        )
    time, cosinor = model.time[members], Harmonics(period)
    waves = cosinor.columns(time)
    shared = cosinor_design(time, period)
    if model.settings.choices.safeguards:
        shared = replace(model, additive=True, basis=cosinor).design[members]
        if model.subjects is not None:
            shared = np.hstack([shared, indicators(model.subjects)[members]])
    differences = waves * is_second[:, None]
    design = PairDesign(
        members, is_second, column_space(shared), differences, model.settings.choices.safeguards
    )
    if not design.can_test():
        raise InputError(
            f"DODR cannot test {contrast.name}: beside the covariates and subjects, too few "
            "samples are left to compare rhythms. Use the analysis `differential`."
        )
    return design
