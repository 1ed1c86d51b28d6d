"""The levels at which a design holds independent evidence: samples, visits and subjects.

A test is valid for every gene, however strongly it differs between subjects, when its error comes
from the level at which its question was randomised.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from circaflow.stats.linear_model import Blocks, LinearFit, fit_linear_model

if TYPE_CHECKING:
    from circaflow.rhythm.model import RhythmModel

# A subject's samples a few minutes apart do show a rhythm, but comparing subjects shows it better.
_MOST_VARIANCE_INFLATION = 10


@dataclass(frozen=True, eq=False)
class Stratum:
    """A linear model of the samples, or of their averages within `units`.

    Its `design` has `reported` leading columns. Each of its `blocks` has a fixed effect, or a
    consensus correlation if `is_correlated`. Where curves are estimated `within` a finer stratum,
    they are subtracted before averaging.
    """

    design: np.ndarray
    reported: int
    blocks: np.ndarray | None = None
    is_correlated: bool = False
    units: Blocks | None = None
    within: "Stratum | None" = None

    @cached_property
    def outline(self) -> LinearFit:
        """What can be known of a fit before any data."""
        fixed = None if self.blocks is None or self.is_correlated else Blocks(self.blocks)
        empty = np.zeros((1, len(self.design)))
        return fit_linear_model(empty, self.design, reported=self.reported, blocked=fixed)

    @property
    def df(self) -> float:
        return float(self.outline.df[0])

    def can_estimate(self, rows: np.ndarray) -> bool:
        kept, rest = np.split(rows, [self.reported], axis=1)
        return not rest.any() and self.outline.can_estimate(kept)

    def can_test(self, rows: np.ndarray) -> bool:
        return self.df >= 1 and self.can_estimate(rows)

    def spread(self, rows: np.ndarray) -> float:
        return float(np.trace(rows @ self.outline.design_covariance @ rows.T))


def subject_strata(model: "RhythmModel") -> list[Stratum]:
    """The strata in which to test, finest first."""
    design, subjects, codes = model.design, model.subjects, model.conditions.codes
    curves = model.curve_rows()
    reported = curves.shape[1]
    plain = Stratum(design, reported)
    if subjects is None:
        return [plain]
    fixed = Stratum(design, reported, subjects)
    correlated = Stratum(design, reported, subjects, is_correlated=True)
    choice = model.settings.subject_model
    if choice != "auto":
        return [fixed if choice == "fixed" else correlated]
    if model.settings.is_published:
        asked = [curves, *(model.mean_rows(each.rows) for each in model.conditions.contrasts)]
        return [fixed if all(map(fixed.can_test, asked)) else correlated]

    # A visit is one subject's series of samples in one condition.
    visits = (
        subjects
        if codes is None
        else pd.factorize(subjects * (codes.max() + 1) + codes, sort=True)[0]
    )
    series = Stratum(design, reported, visits)
    strata, within = [], None
    if series.can_test(curves) and (
        series.spread(curves) <= _MOST_VARIANCE_INFLATION * plain.spread(curves)
    ):
        strata, within = [series], series
        design = np.hstack([model.conditions.columns, *model.covariates.values()])
        reported = model.mean_count
    for unit_codes in [visits, subjects] if visits.max() > subjects.max() else [subjects]:
        units = Blocks(unit_codes)
        owners = None
        if unit_codes.max() > subjects.max():
            owners = units.means(subjects[None].astype(float))[0].astype(int)
        strata.append(Stratum(units.means(design.T).T, reported, owners, False, units, within))
    return strata
