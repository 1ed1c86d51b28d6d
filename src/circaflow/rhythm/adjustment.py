"""What a study as a whole shows about its samples, and every gene's model allows for."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

# Genes differ in how much they feel a time point's effect, as variances on this many df do.
_TIME_POINT_DF = 3


class Inflation(NamedTuple):
    """How much more an estimate varies, where there is no effect, than the residuals predict."""

    total: float = 1
    by_time_points: float = 1

    @property
    def doubt(self) -> float:
        """What it adds to the reciprocal of a test's degrees of freedom (Satterthwaite 1946)."""
        return (1 - 1 / self.by_time_points) ** 2 / _TIME_POINT_DF


NO_INFLATION = Inflation()


@dataclass(frozen=True)
class Adjustment:
    """The arrays have a row for each sample."""

    trends: np.ndarray
    """Shapes in time that many genes follow without cycling."""
    factors: np.ndarray
    weights: np.ndarray
    """Below one for a sample that is far noisier than the others of its group."""
    inflation: Inflation = NO_INFLATION
    plain_inflation: Inflation = NO_INFLATION
    """That of the model with no factors."""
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
            pd.DataFrame(self.inflation._asdict(), samples).add_prefix("inflation_"),
            pd.DataFrame(self.plain_inflation._asdict(), samples).add_prefix("plain_"),
        ]
        table = pd.concat(parts, axis=1).assign(most_genes_cycle=self.most_genes_cycle)
        return table.astype(float).rename_axis("sample")

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> Self:
        def columns(prefix: str) -> np.ndarray:
            return table.filter(regex=f"^{prefix}").to_numpy(float)

        return cls(
            columns("trend"),
            columns("factor"),
            table["weight"].to_numpy(),
            Inflation(*columns("inflation")[0]),
            Inflation(*columns("plain")[0]),
            bool(table["most_genes_cycle"].any()),
        )
