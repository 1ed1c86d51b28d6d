"""Covariates as centred columns, coded so that new samples can be coded in the same way."""

from typing import Any

import numpy as np
import pandas as pd

from circaflow.study.variables import is_continuous

# A measure has a `mean` and `sd`. Groups have `shares`, the fraction of samples at each level.
Code = dict[str, Any]


def learn_code(variable: pd.Series) -> Code:
    if is_continuous(variable):
        return {"mean": float(variable.mean()), "sd": float(variable.std() or 1)}
    return {"shares": variable.value_counts(normalize=True).sort_index().to_dict()}


def coded_columns(variable: pd.Series, code: Code) -> np.ndarray:
    """A column for a measure, or for each group. A group that `code` has not seen is average."""
    if "shares" not in code:
        return (variable.to_numpy()[:, None] - code["mean"]) / code["sd"]
    shares = pd.Series(code["shares"])
    position = shares.index.get_indexer(pd.Index(variable))[:, None]
    return ((position == np.arange(len(shares))) - shares.to_numpy()) * (position >= 0)


def independent_columns(variable: pd.Series) -> np.ndarray:
    """The coded columns without the first group's, which the others imply."""
    columns = coded_columns(variable, learn_code(variable))
    return columns if is_continuous(variable) else columns[:, 1:]
