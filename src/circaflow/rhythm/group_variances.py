"""A gene's variance may differ between groups, as far as all genes show that variances do."""

import numpy as np
from scipy import special

from circaflow.stats.linear_model import Blocks

_FEWEST_DF = 0.99
_NEGLIGIBLE = 1e-3  # of what a test draws on its main group


class GroupVariances:
    """Each group's variance over its gene's pooled one, moderated.

    Parameters
    ----------
    squares, df
        Genes by groups: the residuals' sums of squares, and their degrees of freedom.
    precision
        Genes by groups: the mean weight, if the fit had a weight for each value.
    """

    def __init__(
        self, groups: Blocks, squares: np.ndarray, df: np.ndarray, precision: np.ndarray | None
    ) -> None:
        self._groups, self._precision = groups, precision
        df, prior_df = np.maximum(df, 1e-9), _prior_df(squares, df)
        self._shares = df / df.sum(axis=1, keepdims=True)
        pooled = np.maximum(squares.sum(axis=1) / df.sum(axis=1), 1e-300)[:, None]
        ratio = (prior_df + squares / pooled) / (prior_df + df)
        self._ratio = ratio / np.sum(self._shares * ratio, axis=1, keepdims=True)
        self._doubt = 1 / (prior_df + df)
        self._pooled_doubt = np.sum(self._shares**2 * self._doubt, axis=1)

    def for_test(
        self, axes: np.ndarray, is_difference: bool
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """The factor on the variance, what adds to the reciprocal of its df, and the test's rank.

        `axes` span the estimator. As in Welch's test, each group counts as far as it is drawn on.
        """
        sizes = self._groups.sums(np.sum(axes**2, axis=1)[None])[0]
        used = np.flatnonzero(sizes > _NEGLIGIBLE * sizes.max())
        ratio, drawn = self._ratio[:, used], sizes[None, used]
        if is_difference and self._precision is not None:
            drawn = drawn / self._precision[:, used]
        total = np.sum(drawn * ratio, axis=1)
        shares = drawn * ratio / total[:, None]
        # The pooled variance's df hold as far as the test draws on the groups as that does.
        doubt = np.sum(shares * (shares - 2 * self._shares[:, used]) * self._doubt[:, used], axis=1)
        rank = _effective_rank([axes[self._groups.codes == code] for code in used], ratio)
        return total / drawn.sum(axis=1), np.maximum(doubt + self._pooled_doubt, 0), rank


def _prior_df(squares: np.ndarray, df: np.ndarray) -> float:
    """How closely a gene's groups agree in their variance. Few genes cannot show that they do."""
    is_known = np.median(df, axis=0) >= _FEWEST_DF
    squares, df = squares[:, is_known], df[:, is_known]
    usable = ((squares > 1e-12) & (df >= _FEWEST_DF)).all(axis=1)
    if is_known.sum() < 2 or not usable.any():
        return 1e9
    halves, which = np.unique(df[usable].round(1) / 2, return_inverse=True)
    logs = np.log(squares[usable]) - special.digamma(halves)[which]
    spread = logs.var(axis=1, ddof=1).mean()
    error = spread * np.sqrt(2 / (len(logs) * (is_known.sum() - 1)))
    return 2 / max(spread + error - special.polygamma(1, halves)[which].mean(), 1e-9)


def _effective_rank(parts: list[np.ndarray], ratio: np.ndarray) -> np.ndarray | None:
    """A sum of squares with unequal variances has fewer degrees of freedom (Box 1954)."""
    grams = np.array([(part.T @ part).ravel() for part in parts])
    overlap, sizes = grams @ grams.T, np.array([np.sum(part**2) for part in parts])
    if np.allclose(overlap, np.outer(sizes, sizes) / parts[0].shape[1], atol=1e-2):
        return None
    return (ratio @ sizes) ** 2 / np.sum(ratio @ overlap * ratio, axis=1)
