"""Estimates whose uncertainty may come from several sources."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from circaflow.stats.empirical_bayes import quadratic_form
from circaflow.stats.variance_prior import f_tail


@dataclass(frozen=True)
class Estimate:
    """Genes by contrasts, with a covariance of `variance` times `unscaled`, on `df`."""

    value: np.ndarray
    variance: np.ndarray
    unscaled: np.ndarray  # one matrix for all genes, or one for each
    df: np.ndarray
    rank: np.ndarray | None = None
    """The numerator's df, where unequal variances make them fewer than the contrasts."""

    def with_error(
        self, variance: np.ndarray, unscaled: np.ndarray, df: np.ndarray | float
    ) -> Self:
        """Add an independent error, and combine degrees of freedom (Satterthwaite 1946)."""
        own = self.variance[:, None, None] * self.unscaled
        added = variance[:, None, None] * unscaled
        share = np.einsum("gii->g", added) / np.einsum("gii->g", own + added)
        combined = 1 / ((1 - share) ** 2 / self.df + share**2 / df)
        known = np.isfinite(share)
        return replace(
            self,
            variance=np.where(known, 1.0, np.nan),
            unscaled=np.where(known[:, None, None], own + added, np.eye(own.shape[1])),
            df=np.minimum(combined, self.df),
        )

    @cached_property
    def f(self) -> np.ndarray:
        return quadratic_form(self.value, self.unscaled) / (self.value.shape[1] * self.variance)

    @cached_property
    def p(self) -> np.ndarray:
        return f_tail(self.f, self.value.shape[1] if self.rank is None else self.rank, self.df)

    def favouring(self, part: "Estimate", weight: float) -> tuple[np.ndarray, np.ndarray]:
        """An F statistic in which all but `part` of the contrasts has less `weight`, and its p.

        The p-value matches three moments of the weighted sum of squares (Pearson 1959).
        """
        terms, favoured = self.value.shape[1], part.value.shape[1]
        first, second, third = (favoured + weight**n * (terms - favoured) for n in (1, 2, 3))
        f = (weight * terms * self.f + (1 - weight) * favoured * part.f) / first
        rank = second**3 / third**2
        matched = 1 + (f - 1) * first / np.sqrt(second * rank)
        kept = 1 if self.rank is None else self.rank / terms
        return f, f_tail(matched, rank * kept, np.minimum(self.df, part.df))

    def standard_error(self, gradient: np.ndarray) -> np.ndarray:
        """The error of each gene's own combination of the contrasts."""
        if len(self.unscaled) == 1:
            turned = gradient @ self.unscaled[0]
        else:
            turned = np.einsum("gi,gij->gj", gradient, self.unscaled)
        return np.sqrt(self.variance * np.maximum(np.einsum("gi,gi->g", turned, gradient), 0))
