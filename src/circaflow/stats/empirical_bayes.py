"""Moderated t and F tests (Smyth 2004)."""

from dataclasses import dataclass

import numpy as np

from circaflow.stats.linear_model import LinearFit
from circaflow.stats.variance_prior import f_tail, fit_prior, fit_robust_prior


@dataclass(frozen=True)
class ContrastTest:
    """For each gene: the contrasts' estimates, their joint F statistic, and its p-value."""

    estimate: np.ndarray
    f: np.ndarray
    p: np.ndarray

    @property
    def t(self) -> np.ndarray:
        """The signed statistic of a single contrast."""
        (estimate,) = self.estimate.T
        return np.sign(estimate) * np.sqrt(self.f)


@dataclass(frozen=True)
class ModeratedFit:
    """A linear fit whose variances have been drawn toward what all genes share."""

    fit: LinearFit
    variance: np.ndarray
    df: np.ndarray
    prior_variance: np.ndarray
    prior_df: np.ndarray

    def test(self, contrasts: np.ndarray, shared_correlation: bool = False) -> ContrastTest:
        """Test that all rows of `contrasts`, which must be independent, are zero.

        With weights or missing values, each gene's estimates have their own correlation.
        `shared_correlation` uses the design's instead, as limma's F does.
        """
        contrasts = np.atleast_2d(contrasts)
        estimate, covariance = self.fit.estimate(contrasts)
        scaled = estimate
        if shared_correlation and len(covariance) > 1:
            shared = (contrasts @ self.fit.design_covariance @ contrasts.T)[None]
            scaled = estimate * np.sqrt(np.diag(shared[0]) / np.einsum("gii->gi", covariance))
            covariance = shared
        rank = len(contrasts)
        f = quadratic_form(scaled, covariance) / (rank * self.variance)
        df = self.df if rank == 1 else self.fit.df + self.prior_df
        return ContrastTest(estimate, f, f_tail(f, rank, df))


def quadratic_form(vectors: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """Each gene's squared Mahalanobis length, under its own covariance or a shared one."""
    if len(covariance) == 1:
        solved = vectors @ np.linalg.inv(covariance[0])
    elif vectors.shape[1] == 1:
        solved = vectors / covariance[:, 0]
    else:
        solved = np.linalg.solve(covariance, vectors[..., None])[..., 0]
    return np.einsum("gi,gi->g", solved, vectors)


def moderate(
    fit: LinearFit, trend: bool = True, robust: bool = False, cautious: bool = False
) -> ModeratedFit:
    """Shrink each gene's variance toward a prior fitted to all genes.

    Parameters
    ----------
    trend
        Let the prior depend on average expression (limma-trend; Law 2014).
    robust
        Protect the prior from genes with outlying variances, and them from it (Phipson 2016).
    cautious
        Limit the prior's weight where few residuals or few genes cannot show how alike genes are.
    """
    usable = fit.df > 0
    prior_variance, prior_df = np.full((2, len(usable)), np.nan)
    if usable.any():
        prior_variance[usable], prior_df[usable] = (fit_robust_prior if robust else fit_prior)(
            fit.variance[usable], fit.df[usable], fit.average[usable] if trend else None
        )
        if cautious:
            most = min(np.median(fit.df[usable]) ** 2, usable.sum() / 2)
            prior_df = np.minimum(prior_df, most)
    df = fit.df + prior_df
    variance = prior_variance + fit.df / df * (fit.variance - prior_variance)
    variance = np.maximum(variance, 1e-100)  # a lone gene that fits exactly has no other floor
    return ModeratedFit(fit, variance, np.minimum(df, fit.df.sum()), prior_variance, prior_df)
