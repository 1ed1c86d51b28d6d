"""Each gene's noise, as it bears on one test: by group, and without its next harmonic."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy import special

from circaflow.rhythm.estimate import Estimate
from circaflow.stats.empirical_bayes import ModeratedFit, moderate
from circaflow.stats.linear_model import LinearFit, beyond, indicators
from circaflow.stats.multiple_testing import benjamini_hochberg
from circaflow.stats.variance_prior import f_tail

_HARMONIC_Q = 0.05
_FEWEST_DF_LEFT = 3
_FEWEST_GROUP_DF = 0.99


class GeneNoise:
    """Moderated variances, from a fit that kept its residuals.

    Parameters
    ----------
    harmonic
        The whitened columns of the next harmonic. A gene that clearly has one is not noisy.
    codes
        Each sample's group, if the groups' noise can be told apart.
    precision
        Each gene's mean weight in each group, if the fit had a weight for each value.
    """

    def __init__(
        self,
        fit: LinearFit,
        harmonic: np.ndarray,
        codes: np.ndarray | None,
        precision: np.ndarray | None,
        inflation: float,
        trend: bool,
        robust: bool,
    ) -> None:
        assert fit.residuals is not None
        self._fit, self._harmonic, self._inflation = fit, harmonic, inflation
        self._codes, self._precision = codes, precision
        self._space = np.linalg.qr(fit.whitened_design)[0]
        self._axes = beyond(harmonic, self._space)
        self._in_harmonic = fit.residuals @ self._axes
        self._has_harmonic = self._clear_harmonics(trend)
        self._in_harmonic[~self._has_harmonic] = 0
        self.moderated: ModeratedFit = moderate(
            self._without_harmonic(self._has_harmonic), trend, robust, cautious=True
        )

    def _without_harmonic(self, genes: np.ndarray) -> LinearFit:
        fit = self._fit
        df = fit.df - genes * self._axes.shape[1]
        squares = fit.variance * fit.df - genes * np.sum(self._in_harmonic**2, axis=1)
        variance = np.where(genes, np.maximum(squares, 0) / np.maximum(df, 1), fit.variance)
        return replace(fit, variance=variance, df=df)

    def _clear_harmonics(self, trend: bool) -> np.ndarray:
        terms = self._axes.shape[1]
        can_spare = (self._fit.df - terms >= _FEWEST_DF_LEFT) & (terms > 0)
        if not can_spare.any():
            return can_spare
        rest = moderate(self._without_harmonic(can_spare), trend, cautious=True)
        f = np.mean(self._in_harmonic**2, axis=1) / (self._inflation * rest.variance)
        p = np.where(can_spare, f_tail(f, terms, rest.df), np.nan)
        return benjamini_hochberg(p) <= _HARMONIC_Q

    @cached_property
    def _groups(self) -> tuple[np.ndarray, np.ndarray, float] | None:
        """By gene and group, the variance over the gene's, and its df. Then the prior's df."""
        if self._codes is None or not self._codes.any():
            return None
        members, residuals = indicators(self._codes), self._fit.residuals
        assert residuals is not None
        squares = np.einsum("gs,gs,sk->gk", residuals, residuals, members, optimize=True)
        own = self._has_harmonic
        squares[own] = (residuals[own] - self._in_harmonic[own] @ self._axes.T) ** 2 @ members
        df = np.maximum((residuals != 0) @ members - np.sum(self._space**2, axis=1) @ members, 0)
        df *= (self.moderated.fit.df / np.maximum(df.sum(axis=1), 1e-9))[:, None]
        prior_df = _prior_df(squares, df)
        pooled = np.maximum(np.nan_to_num(self.moderated.fit.variance), 1e-300)[:, None]
        ratio = (prior_df + squares / pooled) / (prior_df + df)
        shares = np.maximum(df, 1e-9) / np.maximum(df, 1e-9).sum(axis=1, keepdims=True)
        return ratio / np.sum(shares * ratio, axis=1, keepdims=True), df, prior_df

    def estimate(
        self, value: np.ndarray, unscaled: np.ndarray, axes: np.ndarray, is_difference: bool
    ) -> Estimate:
        """Give an estimate its error. `axes` span the estimator, in whitened sample space."""
        variance, df, rank = self.moderated.variance * self._inflation, self.moderated.df, None
        if self._groups is not None and self._codes is not None:
            ratio, group_df, prior_df = self._groups
            parts = [axes[self._codes == code] for code in range(ratio.shape[1])]
            drawn = np.array([np.sum(part**2) for part in parts])
            weight = 1 / self._precision if is_difference and self._precision is not None else 1
            drawn = drawn * weight * np.ones_like(ratio)
            factor = np.sum(drawn * ratio, axis=1) / drawn.sum(axis=1)
            # The pooled variance's df hold as far as the test draws on the groups as it does.
            shares = drawn * ratio / np.sum(drawn * ratio, axis=1, keepdims=True)
            shares -= group_df / np.maximum(group_df.sum(axis=1, keepdims=True), 1e-9)
            df = 1 / (1 / df + np.sum(shares**2 / (prior_df + group_df), axis=1))
            variance, rank = variance * factor, _effective_rank(parts, ratio)
        if self._has_harmonic.any():
            # In an uneven design, some of the harmonic passes for what is tested.
            unfitted = np.sum((self._axes.T @ self._harmonic) ** 2)
            leak = np.sum((axes.T @ self._harmonic) ** 2) / (axes.shape[1] * unfitted)
            variance = variance + leak * np.sum(self._in_harmonic**2, axis=1)
        return Estimate(value, variance, unscaled, df, rank)


def _prior_df(squares: np.ndarray, df: np.ndarray) -> float:
    """How closely a gene's groups agree in their variance. Few genes cannot show that they do."""
    is_known = np.median(df, axis=0) >= _FEWEST_GROUP_DF
    squares, df = squares[:, is_known], df[:, is_known]
    usable = ((squares > 1e-12) & (df >= _FEWEST_GROUP_DF)).all(axis=1)
    if is_known.sum() < 2 or not usable.any():
        return 1e9
    halves, which = np.unique(df[usable].round(1) / 2, return_inverse=True)
    logs = np.log(squares[usable]) - special.digamma(halves)[which]
    spread = logs.var(axis=1, ddof=1)
    error = spread.mean() * np.sqrt(2 / (len(logs) * (is_known.sum() - 1)))
    excess = spread.mean() + error - special.polygamma(1, halves)[which].mean()
    return 2 / max(excess, 1e-9)


def _effective_rank(parts: list[np.ndarray], ratio: np.ndarray) -> np.ndarray | None:
    """A sum of squares with unequal variances has fewer degrees of freedom (Box 1954)."""
    grams = np.array([(part.T @ part).ravel() for part in parts])
    overlap, sizes = grams @ grams.T, np.array([np.sum(part**2) for part in parts])
    if np.allclose(overlap, np.outer(sizes, sizes) / parts[0].shape[1], atol=1e-2):
        return None
    return (ratio @ sizes) ** 2 / np.sum(ratio @ overlap * ratio, axis=1)
