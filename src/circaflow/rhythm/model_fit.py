"""A rhythm model fitted to all genes, which estimates any contrast in its proper stratum."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from circaflow.rhythm.curves import Curves
from circaflow.rhythm.estimate import Estimate
from circaflow.rhythm.model import RhythmModel
from circaflow.rhythm.safeguards import Misfit, estimate_misfit, group_weights, unmodelled_waves
from circaflow.rhythm.strata import Stratum
from circaflow.stats.block_correlation import consensus_correlation
from circaflow.stats.empirical_bayes import ModeratedFit, moderate
from circaflow.stats.linear_model import (
    Blocks,
    LinearFit,
    column_space,
    fit_linear_model,
    indicators,
)


class ModelFit:
    """Fits each stratum of `model` when it is first needed."""

    def __init__(
        self, values: np.ndarray, model: RhythmModel, weights: np.ndarray | None = None
    ) -> None:
        self.values, self.model, self.weights = values, model, weights
        self._fits: dict[Stratum, _StratumFit] = {}

    @cached_property
    def correlation(self) -> float:
        """The consensus correlation between one subject's samples."""
        subjects = self.model.subjects
        return (
            0.0
            if subjects is None
            else consensus_correlation(self.values, self.model.design, subjects)
        )

    def in_stratum(self, stratum: Stratum) -> "_StratumFit":
        if stratum not in self._fits:
            self._fits[stratum] = _StratumFit(self, stratum)
        return self._fits[stratum]

    def coefficients(self, rows: np.ndarray) -> np.ndarray:
        """Estimate `rows` with no measure of their error."""
        stratum = self.model.stratum(rows)
        if stratum is None:
            return np.full((len(self.values), len(rows)), np.nan)
        return self.in_stratum(stratum).linear.estimate(rows[:, : stratum.reported])[0]

    def estimate(self, rows: np.ndarray, is_difference: bool = False) -> Estimate:
        """Estimate `rows`. A difference between conditions is guarded against a shared waveform."""
        stratum = self.model.stratum(rows)
        if stratum is None:
            raise ValueError("the design cannot estimate these rows")
        fit, rows = self.in_stratum(stratum), rows[:, : stratum.reported]
        estimate = fit.estimate(rows)
        if stratum.within is not None:
            # The curves that were subtracted before averaging bring their own error.
            carried = fit.solve(fit.averaged_curves.T).estimate(rows)[0].T @ self.model.curve_rows()
            curves = self.in_stratum(stratum.within).estimate(carried)
            return estimate.with_error(curves.variance, curves.unscaled, curves.df)
        if is_difference and self.model.settings.choices.safeguards:
            leak = fit.wave_fit.estimate(rows)[0]
            if np.sum(leak**2) > 1e-12:
                return fit.misfit.correct(estimate, leak)
        return estimate

    def test(self, rows: np.ndarray, is_difference: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The moderated F statistic of `rows`, and its p-value."""
        stratum = self.model.stratum(rows)
        if self.model.settings.choices.limma_f and stratum is not None:
            result = self.in_stratum(stratum).moderated.test(rows, shared_correlation=True)
            return result.f, result.p
        estimate = self.estimate(rows, is_difference)
        return estimate.f, estimate.p


@dataclass
class _StratumFit:
    whole: ModelFit
    stratum: Stratum

    def _averaged(self, values: np.ndarray) -> np.ndarray:
        return values if self.stratum.units is None else self.stratum.units.means(values)

    @cached_property
    def averaged_curves(self) -> np.ndarray:
        model = self.whole.model
        rows = model.curve_rows()
        return self._averaged(rows @ model.design[:, : rows.shape[1]].T).T

    @cached_property
    def values(self) -> np.ndarray:
        values = self._averaged(self.whole.values)
        if self.stratum.within is None:
            return values
        return (
            values - self.whole.coefficients(self.whole.model.curve_rows()) @ self.averaged_curves.T
        )

    @cached_property
    def space(self) -> np.ndarray:
        """All that the stratum's model can express, with subjects taken as fixed."""
        design, blocks = self.stratum.design, self.stratum.blocks
        return column_space(design if blocks is None else np.hstack([design, indicators(blocks)]))

    @cached_property
    def sample_weights(self) -> np.ndarray:
        model, units = self.whole.model, self.stratum.units
        weights = np.ones(len(self.stratum.design))
        if units is not None:
            sizes = np.bincount(units.codes)
            shared = max(self.whole.correlation, 0) if np.ptp(sizes) else 0
            weights = 1 / (shared + (1 - shared) / sizes)
        # Where a subject has several conditions, their noise cannot be told apart in averages.
        is_separable = units is None or model.subjects_are_nested
        if (
            model.settings.choices.safeguards
            and model.conditions.codes is not None
            and is_separable
        ):
            codes = self._averaged(model.conditions.codes[None].astype(float))[0].astype(int)
            weights = weights * group_weights(self.values, self.space, codes)
        return weights

    def solve(self, values: np.ndarray, weights: np.ndarray | None = None) -> LinearFit:
        stratum = self.stratum
        blocked = None
        if stratum.blocks is not None:
            blocked = Blocks(
                stratum.blocks, self.whole.correlation if stratum.is_correlated else None
            )
        return fit_linear_model(
            values,
            stratum.design,
            weights,
            sample_weights=self.sample_weights,
            reported=stratum.reported,
            blocked=blocked,
        )

    @cached_property
    def linear(self) -> LinearFit:
        return self.solve(self.values, self.whole.weights if self.stratum.units is None else None)

    @cached_property
    def moderated(self) -> ModeratedFit:
        return moderate(
            self.linear,
            trend=self.whole.weights is None or self.stratum.units is not None,
            robust=self.whole.model.settings.is_robust,
        )

    def estimate(self, rows: np.ndarray) -> Estimate:
        value, unscaled = self.linear.estimate(rows)
        return Estimate(value, self.moderated.variance, unscaled, self.moderated.df)

    @cached_property
    def waves(self) -> np.ndarray:
        model = self.whole.model
        return self._averaged(unmodelled_waves(model.time, model.basis).T).T

    @cached_property
    def wave_fit(self) -> LinearFit:
        return self.solve(self.waves.T)

    @cached_property
    def misfit(self) -> Misfit:
        model = self.whole.model
        shared = self.whole.coefficients(model.curve_rows(model.conditions.columns.mean(axis=0)))
        amplitude = np.nan_to_num(Curves(model.basis, shared).amplitude)
        return estimate_misfit(self.values, self.space, self.waves, self.moderated, amplitude)
