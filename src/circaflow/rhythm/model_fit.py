"""A rhythm model fitted to all genes, which estimates any contrast in its proper stratum."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from circaflow.rhythm.curves import Curves
from circaflow.rhythm.estimate import Estimate
from circaflow.rhythm.gene_noise import GeneNoise
from circaflow.rhythm.model import RhythmModel
from circaflow.rhythm.safeguards import (
    USUAL_MISFIT,
    Misfit,
    estimate_misfit,
    unmodelled_waves,
    with_group_weights,
)
from circaflow.rhythm.strata import Stratum
from circaflow.rhythm.subject_rhythms import with_subjects_spread
from circaflow.stats.block_correlation import consensus_correlation
from circaflow.stats.empirical_bayes import ModeratedFit, moderate
from circaflow.stats.linear_model import (
    Blocks,
    LinearFit,
    fit_linear_model,
    restricted_design,
    whiten,
)

# A joint test of more rows than this compares two fits, sparing each gene a large covariance.
_MANY_ROWS = 16


class ModelFit:
    """Fits each stratum of `model` when it is first needed.

    The variances' prior follows the level of expression if `has_trend`: by default, unless
    `weights` do so already.
    """

    def __init__(
        self,
        values: np.ndarray,
        model: RhythmModel,
        weights: np.ndarray | None = None,
        has_trend: bool = False,
    ) -> None:
        self.values, self.model, self.weights = values, model, weights
        self.has_trend = has_trend or weights is None
        self._fits: dict[Stratum, _StratumFit] = {}

    @cached_property
    def without_factors(self) -> "ModelFit":
        model = self.model.without_factors
        if model is self.model:
            return self
        return ModelFit(self.values, model, self.weights, self.has_trend)

    @cached_property
    def shared_amplitude(self) -> np.ndarray:
        """That of the conditions' average curve."""
        model = self.model
        shared = self.coefficients(model.curve_rows(model.conditions.columns.mean(axis=0)))
        return np.nan_to_num(Curves(model.basis, shared).amplitude)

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
        if stratum.within is not None:
            # The curves that were subtracted before averaging bring their own error.
            carried = fit.solve(fit.averaged_curves.T).estimate(rows)[0].T @ self.model.curve_rows()
            curves = self.in_stratum(stratum.within).estimate(carried)
            return fit.estimate(rows).with_error(curves.variance, curves.unscaled, curves.df)
        if not (is_difference and self.model.settings.choices.safeguards):
            return fit.estimate(rows)
        plain = self.without_factors
        plain_fit = plain.in_stratum(plain.model.strata[self.model.strata.index(stratum)])
        leak = plain_fit.wave_fit.estimate(rows)[0]
        leaks = np.sum(leak**2) > 1e-12
        has_series = self.model.subjects is not None and stratum.units is None
        if len(rows) > _MANY_ROWS and not (leaks or has_series):
            return fit.estimate(rows, is_difference)
        estimate = fit.estimate(rows, is_difference, needs_covariance=True)
        if has_series:
            estimate = self.between_subjects(estimate, rows)
        if leaks:
            estimate = plain_fit.misfit.correct(estimate, leak)
        return plain_fit.with_gaps(estimate, rows, self.shared_amplitude)

    def between_subjects(self, estimate: Estimate, rows: np.ndarray) -> Estimate:
        """Widen an estimate of curves to hold for new subjects, who have rhythms of their own."""
        model, stratum = self.model, self.model.stratum(rows)
        if model.subjects is None or stratum is None or stratum.units is not None:
            return estimate
        if not model.settings.choices.safeguards or not rows[:, model.mean_count :].any():
            return estimate
        fit, subjects = self.in_stratum(stratum), Blocks(model.subjects)
        return with_subjects_spread(
            estimate, fit.linear, fit.axes(rows), subjects, self.shared_amplitude
        )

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
    def codes(self) -> np.ndarray | None:
        """Each row's group. Averages over a subject's several conditions have none."""
        model = self.whole.model
        if model.conditions.codes is None or not (
            self.stratum.units is None or model.subjects_are_nested
        ):
            return None
        return self._averaged(model.conditions.codes[None].astype(float))[0].astype(int)

    @cached_property
    def sample_weights(self) -> np.ndarray:
        model, units = self.whole.model, self.stratum.units
        weights = model.adjusted.weights
        if units is not None:
            sizes = np.bincount(units.codes)
            shared = max(self.whole.correlation, 0) if np.ptp(sizes) else 0
            weights = 1 / (shared + (1 - shared) / sizes)
        if not model.settings.choices.safeguards:
            return weights
        return with_group_weights(weights, self.values, self.stratum.space, self.codes)

    @cached_property
    def blocked(self) -> Blocks | None:
        stratum = self.stratum
        if stratum.blocks is None:
            return None
        return Blocks(stratum.blocks, self.whole.correlation if stratum.is_correlated else None)

    @property
    def weights(self) -> np.ndarray | None:
        return self.whole.weights if self.stratum.units is None else None

    def solve(
        self, values: np.ndarray, weights: np.ndarray | None = None, **options: Any
    ) -> LinearFit:
        stratum = self.stratum
        given: dict[str, Any] = {
            "design": stratum.design,
            "sample_weights": self.sample_weights,
            "reported": stratum.reported,
        } | options
        return fit_linear_model(
            values, weights=weights, blocked=self.blocked, groups=self.codes, **given
        )

    @cached_property
    def linear(self) -> LinearFit:
        safeguards = self.whole.model.settings.choices.safeguards
        return self.solve(self.values, self.weights, keep_residuals=safeguards)

    @property
    def _has_trend(self) -> bool:
        return self.whole.has_trend or self.stratum.units is not None

    @cached_property
    def noise(self) -> GeneNoise:
        model, linear = self.whole.model, self.linear
        harmonic, inflation, precision = np.empty((len(self.stratum.design), 0)), 1.0, None
        if self.stratum.units is None:
            root = np.sqrt(self.sample_weights)[None]
            harmonic = whiten(model.next_harmonic.T, root, self.blocked).T
            inflation = model.adjusted.inflation
        if self.weights is not None and self.codes is not None:
            precision = np.nan_to_num(Blocks(self.codes).means(self.weights), nan=1)
        robust = model.settings.is_robust
        return GeneNoise(
            linear, harmonic, self.codes, precision, inflation, self._has_trend, robust
        )

    @cached_property
    def moderated(self) -> ModeratedFit:
        settings = self.whole.model.settings
        if settings.choices.safeguards:
            return self.noise.moderated
        return moderate(self.linear, self._has_trend, settings.is_robust)

    def axes(self, rows: np.ndarray) -> np.ndarray:
        """An orthonormal basis of the estimator of `rows`, each axis going with one row."""
        axes, triangle = np.linalg.qr((rows @ self.linear.estimator).T)
        return axes * np.where(np.diag(triangle) < 0, -1, 1)

    def estimate(
        self, rows: np.ndarray, is_difference: bool = False, needs_covariance: bool = False
    ) -> Estimate:
        if len(rows) > _MANY_ROWS and self.linear.solver and not needs_covariance:
            value, unscaled = self._by_comparing_fits(rows), np.eye(len(rows))[None]
        else:
            value, unscaled = self.linear.estimate(rows)
        if self.whole.model.settings.choices.safeguards:
            return self.noise.estimate(value, unscaled, self.axes(rows), is_difference)
        return Estimate(value, self.moderated.variance, unscaled, self.moderated.df)

    def _by_comparing_fits(self, rows: np.ndarray) -> np.ndarray:
        """Values of unit covariance with the right sum of squares, which serve only for a test."""
        design, linear = restricted_design(self.stratum.design, rows), self.linear
        null = self.solve(self.values, self.weights, design=design, reported=0)
        gain = np.maximum(null.variance * null.df - linear.variance * linear.df, 0)
        size = np.where(null.df - linear.df == len(rows), np.sqrt(gain / len(rows)), np.nan)
        return np.broadcast_to(size[:, None], (len(size), len(rows)))

    @cached_property
    def waves(self) -> np.ndarray:
        model = self.whole.model
        return self._averaged(unmodelled_waves(model.time, model.basis).T).T

    @cached_property
    def wave_fit(self) -> LinearFit:
        return self.solve(self.waves.T, sample_weights=None)

    @cached_property
    def misfit(self) -> Misfit:
        amplitude = self.whole.shared_amplitude
        return estimate_misfit(
            self.values, self.stratum.space, self.waves, self.moderated, amplitude
        )

    @cached_property
    def _gap_fits(self) -> tuple[np.ndarray, list[LinearFit]]:
        """The genes that lack a whole time point, and two more harmonics fitted with their gaps."""
        gaps = np.isnan(self.values)
        if self.stratum.units is not None or not gaps.any():
            return np.empty(0, int), []
        genes = np.flatnonzero((Blocks(self.whole.model.time_points).sums(~gaps) == 0).any(axis=1))
        waves = [np.where(gaps[genes], np.nan, wave) for wave in self.waves.T[:4] if genes.size]
        return genes, [self.solve(wave, sample_weights=None) for wave in waves]

    def with_gaps(self, estimate: Estimate, rows: np.ndarray, amplitude: np.ndarray) -> Estimate:
        """Allow for a shared waveform that a gene's gaps show to each group differently."""
        genes, fits = self._gap_fits
        if not fits:
            return estimate
        leak = np.zeros((len(amplitude), len(rows), len(fits)))
        leak[genes] = np.nan_to_num(np.stack([fit.estimate(rows)[0] for fit in fits], axis=2))
        return estimate.with_error(
            USUAL_MISFIT * amplitude**2, leak @ leak.transpose(0, 2, 1), np.inf
        )
