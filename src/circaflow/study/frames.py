"""Checks on the frames that the library's functions are given."""

from typing import Any

import numpy as np
import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.study.names import match_names
from circaflow.study.times import parse_times

LARGEST_LOG2 = 64


def from_anndata(data: Any) -> pd.DataFrame:
    """Turn an AnnData's samples by genes into genes by samples."""
    return data.to_df().T.astype(float).rename_axis("gene")


def expression_frame(expression: Any) -> pd.DataFrame:
    """Check a DataFrame of genes by samples, or an AnnData. Infinite values become missing."""
    if hasattr(expression, "obs_names"):
        expression = from_anndata(expression)
    frame = pd.DataFrame(expression, copy=False)
    if frame.empty:
        raise InputError(
            "The expression matrix is empty. It needs genes in rows, samples in columns."
        )
    for axis, names in (("gene", frame.index), ("sample", frame.columns)):
        if names.has_duplicates:
            repeated = listing(names[names.duplicated()].unique())
            raise InputError(f"The {axis} {repeated} is in the matrix twice. Use unique names.")
    try:
        values = frame.to_numpy(float)
    except (TypeError, ValueError):
        text = frame.columns[[dtype.kind not in "iuf" for dtype in frame.dtypes]]
        raise InputError(
            f"The matrix has text in the column {listing(text)}. "
            "Make gene names the index, and drop other annotation."
        ) from None
    if np.isinf(values).any():
        values = np.where(np.isinf(values), np.nan, values)
    return pd.DataFrame(values, frame.index.rename("gene"), frame.columns, copy=False)


def require_log2(values: np.ndarray, remedy: str) -> None:
    largest = max(np.fmax.reduce(values, axis=None), -np.fmin.reduce(values, axis=None))
    if largest > LARGEST_LOG2:
        raise InputError(
            f"The values reach {largest:,.0f}, which is no log2 value: those stay under about 25. "
            + remedy
        )


def sample_frame(samples: pd.DataFrame | None, expression: Any, names: pd.Index) -> pd.DataFrame:
    """Put the rows of `samples`, or of an AnnData's own table, in the order of `names`."""
    if samples is None:
        samples = getattr(expression, "obs", pd.DataFrame(index=names))
    if not isinstance(samples, pd.DataFrame):
        raise InputError("`samples` must be a DataFrame indexed by sample, with a `time` column.")
    if "sample" in samples and isinstance(samples.index, pd.RangeIndex):
        samples = samples.set_index("sample")
    if samples.index.has_duplicates:
        repeated = listing(samples.index[samples.index.duplicated()].unique())
        raise InputError(f"The sample {repeated} is in the sample table twice. Keep one row.")
    matches = match_names(names, samples.index)
    if len(matches) < len(names):
        absent = [name for name in names if name not in matches]
        raise InputError(
            f"The sample table lacks {listing(absent)}. Samples are matched by name: its index "
            f"({listing(samples.index, 3)}) must hold the matrix's column names."
        )
    return samples.loc[list(matches.values())].set_axis(names)


def for_each_sample(given: Any, names: pd.Index, what: str) -> pd.Series:
    """Match a Series or dict to the samples by name. A plain list is in the samples' order."""
    series = pd.Series(given)
    if isinstance(given, pd.Series | dict) and not isinstance(series.index, pd.RangeIndex):
        return sample_frame(series.to_frame(what), None, names)[what]
    if len(series) != len(names):
        raise InputError(f"`{what}` has {len(series)} values for {len(names)} samples.")
    return series.set_axis(names).rename(what)


def required_hours(time: pd.Series) -> np.ndarray:
    """Parse the samples' times, none of which may be missing."""
    hours = parse_times(time)
    if hours.isna().any():
        raise InputError(
            f"There is no time for the sample {listing(hours.index[hours.isna()])}. "
            "Add it, or leave the sample out."
        )
    return hours.to_numpy()
