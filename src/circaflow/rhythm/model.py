"""LimoRhyde's linear model of a study (Singer and Hughey 2019)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from circaflow.rhythm.rain.umbrellas import MOST_POSITIONS, is_on_grid
from circaflow.rhythm.strata import Stratum
from circaflow.stats.linear_model import Blocks
from circaflow.study.basis import Basis
from circaflow.study.conditions import Conditions
from circaflow.study.settings import ModelSettings

# A subject's samples a few minutes apart do show a rhythm, but comparing subjects shows it better.
_MOST_VARIANCE_INFLATION = 10


def interactions(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each column of `first` times each column of `second`."""
    return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)


@dataclass(frozen=True)
class RhythmModel:
    """A mean and a curve for each condition, then covariates.

    In the `additive` model all conditions share one curve.
    """

    settings: ModelSettings
    samples: pd.Index
    time: np.ndarray
    basis: Basis
    conditions: Conditions
    covariates: dict[str, np.ndarray]
    rhythm_covariates: tuple[str, ...]
    subjects: np.ndarray | None
    additive: bool = False

    @property
    def mean_count(self) -> int:
        return self.conditions.columns.shape[1]

    @property
    def curve_count(self) -> int:
        return 1 if self.additive else self.mean_count

    @property
    def subjects_are_nested(self) -> bool:
        """Whether each subject is in one group only."""
        codes = self.conditions.codes
        if self.subjects is None or codes is None:
            return False
        return len(set(zip(self.subjects, codes, strict=True))) == self.subjects.max() + 1

    @cached_property
    def design(self) -> np.ndarray:
        """Samples by coefficients: means, curves, covariates, their curves, and drift."""
        waves, groups = self.basis.columns(self.time), self.conditions.columns
        parts = [groups, waves if self.additive else interactions(groups, waves)]
        parts += self.covariates.values()
        parts += [interactions(self.covariates[name], waves) for name in self.rhythm_covariates]
        if self.settings.drift:
            parts.append(groups * ((self.time - self.time.mean()) / self.settings.period)[:, None])
        return np.hstack(parts)

    @cached_property
    def strata(self) -> list[Stratum]:
        return _subject_strata(self)

    def mean_rows(self, weights: np.ndarray) -> np.ndarray:
        """Turn weights on the conditions into rows that pick their mean levels."""
        weights = np.atleast_2d(weights)
        return np.hstack([weights, np.zeros((len(weights), self.curve_count * self.basis.size))])

    def curve_rows(self, weights: np.ndarray | None = None) -> np.ndarray:
        """Turn weights on the conditions into rows that pick their curves. By default, all."""
        weights = np.eye(self.curve_count) if weights is None else np.atleast_2d(weights)
        rows = np.kron(weights, np.eye(self.basis.size))
        return np.hstack([np.zeros((len(rows), self.mean_count)), rows])

    def stratum(self, rows: np.ndarray) -> Stratum | None:
        """The finest level of the design at which `rows` can be tested."""
        return next((stratum for stratum in self.strata if stratum.can_test(rows)), None)

    def rain_applies(self) -> bool:
        """RAIN needs groups of exchangeable samples, taken at evenly spaced times."""
        codes, settings = self.conditions.codes, self.settings
        if codes is None or self.covariates or self.subjects is not None or settings.drift:
            return False
        # Where RAIN decides, a design past its limit is refused, and never given another test.
        most = np.inf if settings.choices.rain_decides else MOST_POSITIONS
        times = [self.time[codes == code] for code in set(codes)]
        return all(is_on_grid(time, settings.period, most) for time in times)


def _subject_strata(model: RhythmModel) -> list[Stratum]:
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
    if not model.settings.choices.safeguards:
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
