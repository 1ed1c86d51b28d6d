"""What a study as a whole shows about its samples, and every gene's model allows for."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

_SHARED = ["inflation", "plain_inflation", "most_genes_cycle"]


@dataclass(frozen=True)
class Adjustment:
    """The arrays have a row for each sample."""

    trends: np.ndarray
    """Shapes in time that many genes follow without cycling."""
    factors: np.ndarray
    weights: np.ndarray
    """Below one for a sample that is far noisier than the others of its group."""
    inflation: float = 1
    """How much more the curves vary, where there is no rhythm, than the residuals predict."""
    plain_inflation: float = 1
    """The same in the model with no factors."""
    most_genes_cycle: bool = False
    """If so, the factors cannot be told from the rhythms, and serve only to compare groups."""

    @classmethod
    def none(cls, samples: int) -> Self:
        return cls(np.empty((samples, 0)), np.empty((samples, 0)), np.ones(samples))

    def table(self, samples: pd.Index) -> pd.DataFrame:
        parts = [
            pd.DataFrame(self.weights, samples, ["weight"]),
            pd.DataFrame(self.trends, samples).add_prefix("trend_"),
            pd.DataFrame(self.factors, samples).add_prefix("factor_"),
        ]
        shared = {name: float(getattr(self, name)) for name in _SHARED}
        return pd.concat(parts, axis=1).assign(**shared).rename_axis("sample")

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> Self:
        trends, factors = (table.filter(like=name).to_numpy(float) for name in ("trend", "factor"))
        inflation, plain, most_cycle = table[_SHARED].iloc[0]
        return cls(trends, factors, table["weight"].to_numpy(), inflation, plain, bool(most_cycle))
