"""RAIN: rhythms of any rising and falling shape, from ranks (Thaben and Westermark 2014)."""

from typing import Any

import numpy as np
import pandas as pd

from circaflow.errors import InputError
from circaflow.rhythm.rain.calibrated import calibrated_rain
from circaflow.rhythm.rain.published import published_rain
from circaflow.rhythm.status import OK, gene_status
from circaflow.stats import circular
from circaflow.stats.multiple_testing import benjamini_hochberg
from circaflow.study.inputs import read_input


def rain(
    expression: Any,
    time: Any,
    period: float = 24,
    calibrated: bool = True,
    seed: int = 1,
    *,
    layer: str | None = None,
) -> pd.DataFrame:
    """Test each gene for a rhythm of any umbrella shape (Thaben and Westermark 2014).

    Parameters
    ----------
    expression
        A DataFrame of genes by independent samples, an AnnData or a path. NaN is missing.
    time
        Hours, or text such as ``ZT4``. A Series is matched to the samples by name, and a word
        names a column of the AnnData's table.
    calibrated
        If False, give the p-values of R's ``rain``, which are too small on noise.
    seed
        For the simulated null distribution that calibrates the p-values.

    Returns
    -------
    DataFrame
        By gene: `p`, `q`, `peak_time`, `peak_shape` (hours from peak to trough) and `status`.

    Examples
    --------
    >>> time = np.repeat(np.arange(0, 24, 4), 3)
    >>> values = np.cos(2 * np.pi * (time - 8) / 24) + np.linspace(0, 0.01, 18)
    >>> result = rain(pd.DataFrame([values], index=["Dbp"]), time)
    >>> float(result.loc["Dbp", "peak_time"]), bool(result.loc["Dbp", "p"] < 0.001)
    (8.0, True)
    """
    given = read_input(expression, layer=layer, is_log2=False)  # ranks need no logarithm
    frame, hours = given.expression, given.hours(time)
    if not period > 0:
        raise InputError(f"`period` must be a positive number of hours, not {period!r}.")
    values = frame.to_numpy()
    status = gene_status(values)
    if calibrated:
        p, peak, fall = np.where(status == OK, calibrated_rain(values, hours, period, seed), np.nan)
    else:
        p, peak, fall = published_rain(values, hours, period)
    columns = {
        "p": p,
        "q": benjamini_hochberg(p),
        "peak_time": circular.wrap(peak, period),
        "peak_shape": fall,
        "status": status,
    }
    return pd.DataFrame(columns, index=frame.index)
