"""Tables that are given in Python, laid out as those that are read from files."""

from collections.abc import Iterable

import numpy as np
import pandas as pd


def named_rows(frame: pd.DataFrame, columns: Iterable[object]) -> pd.DataFrame:
    """Index a frame by the first of these columns that it has, if its rows are only numbered.

    Sorting and filtering leave the numbers in any order, so they cannot be told from numeric IDs.
    """
    if frame.index.name is None and frame.index.dtype.kind in "iu":
        for column in columns:
            if column in frame:
                return frame.set_index(column)
    return frame


def numbers_and_text(frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Part a matrix into its samples and its annotation, both indexed by gene."""
    text = [
        name
        for name, column in frame.select_dtypes(exclude="number").items()
        if pd.to_numeric(column.astype(object), errors="coerce").isna().mean() > 0.5
        and column.notna().any()
    ]
    frame = named_rows(frame, ["gene", *text])
    is_text = np.asarray(frame.columns.isin(text))
    return frame.loc[:, ~is_text] if is_text.any() else frame, frame.loc[:, is_text]
