"""Checks on the frames that the library's functions are given."""

from typing import Any

import numpy as np
import pandas as pd

from circaflow.errors import InputError, listing

LARGEST_LOG2 = 64


def expression_frame(expression: Any) -> pd.DataFrame:
    """Check a DataFrame of genes by samples. Infinite values become missing."""
    frame = pd.DataFrame(expression, copy=False)
    for axis, names in (("gene", frame.index), ("sample", frame.columns)):
        if names.has_duplicates:
            repeated = listing(names[names.duplicated()].unique())
            raise InputError(f"The {axis} {repeated} is in the matrix twice. Use unique names.")
    return pd.DataFrame(float_values(frame), frame.index.rename("gene"), frame.columns, copy=False)


def float_values(frame: pd.DataFrame) -> np.ndarray:
    if frame.empty:
        raise InputError(
            "The expression matrix is empty. It needs genes in rows, samples in columns."
        )
    try:
        values = frame.to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        text = frame.columns[[dtype.kind not in "iuf" for dtype in frame.dtypes]]
        raise InputError(
            f"The matrix has text in the column {listing(text)}. "
            "Make gene names the index, and drop other annotation."
        ) from None
    return np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values


def require_log2(values: np.ndarray, remedy: str) -> None:
    largest = max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None))
    if largest > LARGEST_LOG2:
        raise InputError(
            f"The values reach {largest:,.0f}, which is no log2 value: those stay under about 25. "
            + remedy
        )
