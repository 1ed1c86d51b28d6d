"""The levels at which a design holds independent evidence: samples, visits and subjects.

A test is valid for every gene, however strongly it differs between subjects, when its error comes
from the level at which its question was randomised.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from circaflow.stats.linear_model import (
    Blocks,
    LinearFit,
    column_space,
    fit_linear_model,
    indicators,
)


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

    def space_of(self, columns: np.ndarray) -> np.ndarray:
        """All that `columns` can express, with the blocks taken as fixed."""
        if self.blocks is not None:
            columns = np.hstack([columns, indicators(self.blocks)])
        return column_space(columns)

    @cached_property
    def space(self) -> np.ndarray:
        return self.space_of(self.design)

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
