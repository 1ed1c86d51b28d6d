"""The genes that cycle in each tissue of a timed mouse atlas, which give the seed lists."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from circaflow.annotation import identify
from circaflow.ordering.circle import HOURS_PER_RADIAN, harmonics
from circaflow.stats.linear_model import fit_linear_model
from circaflow.stats.multiple_testing import benjamini_hochberg

DATA = Path(__file__).parent / "data"
_CYCLING_Q = 0.05


@cache
def catalogue() -> pd.DataFrame:
    """The `cycling_catalogue` of the mouse atlas (Zhang et al. 2014)."""
    return pd.read_csv(DATA / "cycling_genes.tsv.gz", sep="\t", index_col=0, na_filter=False)


def cycling_tissues(expression: pd.DataFrame, hours: pd.Series, tissue: pd.Series) -> pd.DataFrame:
    """Mark, for each tissue, the genes whose cosinor test has q < 0.05."""
    cycles = {}
    for name, times in hours.groupby(tissue):
        values = expression[times.index].to_numpy()
        terms = harmonics(times.to_numpy() / HOURS_PER_RADIAN)[:, :2]
        fit = fit_linear_model(values, np.column_stack([np.ones(len(times)), terms]))
        degrees = len(times) - 3
        explained = values.var(axis=1) * len(times) - fit.variance * degrees
        p = fdtrc(2, degrees, np.maximum(explained, 0) / 2 / np.maximum(fit.variance, 1e-12))
        cycles[name] = benjamini_hochberg(p) < _CYCLING_Q
    return pd.DataFrame(cycles, index=expression.index)


def cycling_catalogue(cycles: pd.DataFrame) -> pd.DataFrame:
    """List by main name the known genes that cycle anywhere, with the tissues each `cycles_in`."""
    genes = identify(cycles.index)
    cycles = cycles.set_axis(genes.names("main"))[genes.rows >= 0].groupby(level=0).any()
    cycles = cycles[cycles.any(axis=1)]
    tissues = [" ".join(cycles.columns[row]) for row in cycles.to_numpy()]
    return pd.DataFrame({"cycles_in": tissues}, cycles.index.rename("gene"))
