"""DODR: differences in rhythm between two groups (Thaben and Westermark 2016)."""

from typing import Any

import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.rhythm.dodr.design import group_pairs
from circaflow.rhythm.dodr.statistics import compare_rhythms
from circaflow.rhythm.model import build_model
from circaflow.rhythm.settings import ModelSettings
from circaflow.stats.multiple_testing import benjamini_hochberg
from circaflow.study.frames import expression_frame, for_each_sample, required_hours


def dodr(
    expression: Any,
    time: Any,
    condition: Any,
    robust: bool = True,
    period: float = 24,
    calibrated: bool = False,
) -> pd.DataFrame:
    """Test each gene for a change of amplitude or peak time (Thaben and Westermark 2016).

    Parameters
    ----------
    expression
        Log2 values: a DataFrame of genes by samples, or an AnnData. NaN is a missing value.
    time, condition
        Each sample's time, and which of two groups it is in. A Series is matched by name.
    robust
        Use rank regression, as R's ``robustDODR`` does, or else least squares, as ``HANOVA``.
    calibrated
        If False, give R's answers for values centred within each group. Their p-values are
        somewhat too small on noise. If True, give those of the workflow's default preset.

    Returns
    -------
    DataFrame
        By gene: `p`, `q`, `f` and `status`.

    Examples
    --------
    >>> from circaflow.simulation import simulate_study
    >>> study = simulate_study(80, amplitude=5, peak_shift=12)
    >>> result = dodr(study.expression, study.samples["time"], study.samples["condition"])
    >>> result.index[result["q"] < 0.001].tolist()
    ['gene01', 'gene02', 'gene03', 'gene04', 'gene05']
    """
    frame = expression_frame(expression)
    hours = required_hours(for_each_sample(time, frame.columns, "time"))
    groups = for_each_sample(condition, frame.columns, "condition")
    if groups.nunique() != 2:
        raise InputError(
            f"DODR compares two groups, but `condition` has {listing(groups.unique())}. "
            "Pass the samples of two."
        )
    preset = "calibrated" if calibrated else "published"
    settings = ModelSettings(preset, "condition", categorical=["condition"], period=period)
    model = build_model(groups.to_frame("condition").assign(time=hours), settings)
    (pair,) = group_pairs(model)
    table = compare_rhythms(frame.to_numpy(), model, pair, robust).set_axis(frame.index)
    table.insert(1, "q", benjamini_hochberg(table["p"]))
    return table
