"""Amplitude and peak time of fitted curves, with their errors by the delta method."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from circaflow.rhythm.estimate import Estimate
from circaflow.stats import circular
from circaflow.stats.variance_prior import f_tail
from circaflow.study.basis import Basis

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Curves:
    """One periodic curve for each gene."""

    basis: Basis
    coefficients: np.ndarray

    @cached_property
    def peak_time(self) -> np.ndarray:
        peak = circular.wrap(self.basis.peak(self.coefficients), self.basis.period)
        return np.where(np.isnan(self.coefficients[:, 0]), np.nan, peak)

    @cached_property
    def amplitude_gradient(self) -> np.ndarray:
        trough = self.basis.peak(-self.coefficients)
        return (self.basis.columns(self.peak_time) - self.basis.columns(trough)) / 2

    @cached_property
    def amplitude(self) -> np.ndarray:
        """Half the range from trough to peak."""
        return np.einsum("gi,gi->g", self.amplitude_gradient, self.coefficients)

    @cached_property
    def peak_gradient(self) -> np.ndarray:
        bend = np.einsum("gi,gi->g", self.basis.columns(self.peak_time, 2), self.coefficients)
        return self.basis.columns(self.peak_time, 1) / np.maximum(-bend, 1e-30)[:, None]


def describe(curves: Curves, estimate: Estimate) -> dict[str, np.ndarray]:
    """Amplitude and peak time with intervals. A peak that could lie anywhere gets none."""
    period = curves.basis.period
    distinct_df, which = np.unique(estimate.df.round(1), return_inverse=True)
    quantile = special.stdtrit(distinct_df, (1 + CONFIDENCE) / 2)[which]
    margin = quantile * estimate.standard_error(curves.amplitude_gradient)
    # The directions that touch the coefficients' confidence circle (Fieller 1954).
    sine = quantile * estimate.standard_error(curves.peak_gradient) * 2 * np.pi / period
    hours = np.arcsin(np.where(sine < 1, sine, np.nan)) * period / (2 * np.pi)
    return {
        "amplitude": curves.amplitude,
        "peak_time": curves.peak_time,
        "amplitude_ci_low": np.maximum(curves.amplitude - margin, 0),
        "amplitude_ci_high": curves.amplitude + margin,
        "peak_time_ci_low": circular.wrap(curves.peak_time - hours, period),
        "peak_time_ci_high": circular.wrap(curves.peak_time + hours, period),
    }


def changes(reference: Curves, other: Curves) -> tuple[np.ndarray, np.ndarray]:
    """The change in amplitude, and how much later the peak comes."""
    shift = circular.difference(other.peak_time, reference.peak_time, other.basis.period)
    return other.amplitude - reference.amplitude, shift


def change_p_values(reference: Curves, other: Curves, both: Estimate) -> list[np.ndarray]:
    """Test each of `changes`, given the joint estimate of the two curves' coefficients."""
    gradients = (
        np.hstack([-reference.amplitude_gradient, other.amplitude_gradient]),
        np.hstack([-reference.peak_gradient, other.peak_gradient]),
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        return [
            f_tail((change / both.standard_error(gradient)) ** 2, 1, both.df)
            for change, gradient in zip(changes(reference, other), gradients, strict=True)
        ]
