"""The clock correlation distance (Shilts, Chen and Hughey 2018)."""

from functools import cache

import numpy as np
import pandas as pd

from circaflow.ordering.atlas import DATA


@cache
def reference_correlations() -> pd.DataFrame:
    """The authors' rank correlations of twelve clock genes in healthy mouse organs."""
    return pd.read_csv(DATA / "clock_correlations.tsv", sep="\t", index_col=0)


def correlation_distance(genes: pd.DataFrame) -> float:
    """The distance from the reference, given samples by those of its genes that were measured."""
    expected = reference_correlations().loc[genes.columns, genes.columns]
    gaps = (genes.corr("spearman") - expected).to_numpy()[np.triu_indices(len(expected), 1)]
    return float(np.sqrt(np.nansum(np.square(gaps)))) if np.isfinite(gaps).any() else np.nan
