"""The pairs of groups that DODR compares, and the two nested models of each."""

from dataclasses import dataclass, replace

import numpy as np

from circaflow.errors import InputError
from circaflow.rhythm.basis import Harmonics
from circaflow.rhythm.conditions import Contrast
from circaflow.rhythm.model import RhythmModel
from circaflow.stats import circular
from circaflow.stats.linear_model import column_space, indicators

FEWEST_VALUES = 4  # in each group, as in R
_FEWEST_SPARE_DF = 8


@dataclass(frozen=True)
class PairDesign:
    """The model of the samples in `members`: what two groups share, and how they may differ."""

    members: np.ndarray
    is_second: np.ndarray
    shared: np.ndarray
    differences: np.ndarray
    is_calibrated: bool

    @property
    def full(self) -> np.ndarray:
        return np.hstack([self.shared, self.differences])

    def can_test(self, spare_df: int = 1) -> bool:
        rank = column_space(self.full).shape[1]
        return rank == self.shared.shape[1] + 2 and len(self.shared) - rank >= spare_df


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
    shared = np.c_[np.ones(len(time)), waves]
    if not model.settings.is_published:
        shared = replace(model, additive=True, basis=cosinor).design[members]
        if model.subjects is not None:
            shared = np.hstack([shared, indicators(model.subjects)[members]])
    differences = waves * is_second[:, None]
    design = PairDesign(
        members, is_second, column_space(shared), differences, not model.settings.is_published
    )
    if not design.can_test():
        raise InputError(
            f"DODR cannot test {contrast.name}: beside the covariates and subjects, too few "
            "samples are left to compare rhythms. Use the analysis `differential`."
        )
    return _with_shared_harmonics(design, time, period) if design.is_calibrated else design


def _with_shared_harmonics(design: PairDesign, time: np.ndarray, period: float) -> PairDesign:
    """Keep a waveform that both groups share, but that each saw at other times, from differing."""
    folded = circular.wrap(time.round(4), period).round(4)
    if set(folded[design.is_second]) == set(folded[~design.is_second]):
        return design
    for order in (2, 3):
        waves = Harmonics(period / order).columns(time)
        wider = replace(design, shared=column_space(np.hstack([design.shared, waves])))
        if wider.can_test(_FEWEST_SPARE_DF):
            design = wider
    return design
