"""Columns of the sample sheet as variables of a model: groups, or a continuous measure."""

import re
from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from circaflow.errors import InputError, listing
from circaflow.stats.linear_model import indicators
from circaflow.study.sheet import sheet_column
from circaflow.tables.numbers import NumberReader, is_missing, looks_numeric

MOST_NUMERIC_GROUPS = 5
_CODE_NAMES = r"batch|lane|plate|\brun|site|cohort|group|subject|donor|patient|litter|cage|_id$"


def read_variable(
    samples: pd.DataFrame,
    name: str,
    setting: str,
    continuous: Collection[str] = (),
    categorical: Collection[str] = (),
) -> pd.Series:
    """Return a column as floats if it is a measure, and as text if it names groups.

    Numbers are groups when they take a few repeated values, count up from 0 or 1 with repeats,
    or stand under a name such as ``batch``. `continuous` and `categorical` overrule that.
    """
    cells = samples[sheet_column(samples, name, setting)]
    text = cells.astype(str).str.strip().where(cells.notna(), "")
    numbers = _numbers(text)
    is_numeric = name in continuous or (
        name not in categorical
        and not isinstance(cells.dtype, pd.CategoricalDtype)
        and 2 * numbers.notna().sum() > len(text)
        and not _are_codes(name, numbers.dropna())
    )
    unknown = numbers.isna() if is_numeric else text == ""
    if unknown.any():
        odd = text[unknown & ~text.map(is_missing)].unique()
        raise InputError(
            f"The column {cells.name!r} has no {'number' if is_numeric else 'value'} for "
            f"the sample {listing(text.index[unknown])}"
            + (f", but {listing(odd)}" if len(odd) else "")
            + ". Fill it in, or leave the sample out with `exclude`."
        )
    if is_numeric:
        return numbers
    levels = pd.Series(text.unique())
    alike = levels[levels.str.casefold().str.replace(" ", "").duplicated(keep=False)]
    if len(alike) and name not in categorical:
        raise InputError(
            f"The column {cells.name!r} has {listing(alike)}, which differ only in case or spaces. "
            f"Spell them alike or, if they are different groups, set `categorical: [{name}]`."
        )
    return text


def _numbers(text: pd.Series) -> pd.Series:
    """The cells that are finite numbers, and NaN for the rest."""
    numbers = pd.Series(np.nan, text.index, name=text.name)
    numeric = text.map(looks_numeric).to_numpy(bool)
    if numeric.any():
        with suppress(pa.ArrowInvalid):  # dates and version numbers look numeric too
            numbers[numeric] = NumberReader(",")(pa.chunked_array([list(text[numeric])]))
    return numbers.where(np.isfinite(numbers))


def _are_codes(name: str, numbers: pd.Series) -> bool:
    distinct = np.unique(numbers)
    if len(distinct) <= 2 or re.search(_CODE_NAMES, name, re.IGNORECASE):
        return True
    counts_up = distinct[0] in (0, 1) and np.all(np.diff(distinct) == 1)
    are_repeated = 3 * len(distinct) <= len(numbers)
    return bool(are_repeated and (counts_up or len(distinct) <= MOST_NUMERIC_GROUPS))


def is_continuous(variable: pd.Series) -> bool:
    return variable.dtype.kind == "f"


def centred_columns(variable: pd.Series) -> np.ndarray:
    """Model columns for a covariate, centred so that other terms refer to its average."""
    if is_continuous(variable):
        columns = variable.to_numpy()[:, None] / (variable.std() or 1)
    else:
        columns = indicators(pd.factorize(variable, sort=True)[0])[:, 1:]
    return columns - columns.mean(axis=0)
