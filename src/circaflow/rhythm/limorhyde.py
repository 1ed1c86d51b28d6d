"""LimoRhyde in one call."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from circaflow.errors import InputError, suggestion
from circaflow.rhythm.calls import RhythmResults, call_genes
from circaflow.rhythm.fitting import fit_rhythms
from circaflow.rhythm.settings import MODEL_SETTINGS, ModelSettings
from circaflow.study.frames import expression_frame, require_log2, sample_frame


def limorhyde(
    expression: Any,
    samples: pd.DataFrame | None = None,
    condition: str | list[str] | None = None,
    reference: Any = None,
    *,
    counts: pd.DataFrame | None = None,
    cutoffs: Mapping[str, float] | None = None,
    **settings: Any,
) -> RhythmResults:
    """Find rhythmic genes, and changes of rhythm and of mean level (Singer and Hughey 2019).

    Parameters
    ----------
    expression
        Log2 values: a DataFrame of genes by samples, or an AnnData. NaN is a missing value.
    samples
        Indexed by sample, with a `time` column. By default, the AnnData's own table.
    condition
        A column of groups, a continuous one, or a list of factors.
    reference
        The group that the others are compared with; for several factors, a level of each.
    counts
        Read counts of the same genes and samples. If given, they are fitted with voom's weights.
    cutoffs
        Any of `rhythm`, `differential_rhythm`, `differential_expression`, `rhythm_in_both`
        (q-values) and `amplitude`.
    **settings
        `preset`, `covariates`, `rhythm_covariates`, `subject`, `subject_model`, `contrasts`,
        `period`, `harmonics`, `spline_knots`, `drift`, `robust`, `continuous`, `categorical`
        and `seed`, as in a config.

    Examples
    --------
    >>> from circaflow.simulation import simulate_study
    >>> study = simulate_study(400, amplitude=5, amplitude_change=-5, peak_shift=0)
    >>> fit = limorhyde(study.expression, study.samples, "condition", reference="wild-type")
    >>> fit.differential_rhythm.loc["gene001", ["contrast", "change"]].tolist()
    ['knockout_vs_wild-type', 'loss']
    """
    for name in set(settings) - set(MODEL_SETTINGS):
        raise InputError(f"There is no setting {name!r}. {suggestion(name, MODEL_SETTINGS)}")
    frame = expression_frame(expression)
    require_log2(frame.to_numpy(), "Take log2 first.")
    table = sample_frame(samples, expression, frame.columns)
    if counts is not None:
        counts = expression_frame(counts).reindex_like(frame)
        if not np.all(counts >= 0):
            raise InputError("`counts` needs a count for each gene and sample of `expression`.")
    model = ModelSettings.from_config({"condition": condition, "reference": reference, **settings})
    results = call_genes(fit_rhythms(frame, table, model, counts), cutoffs)
    names = ("rhythm", "differential_rhythm", "differential_expression")
    tables: dict[str, Any] = {name: _with_symbol(getattr(results, name)) for name in names}
    return replace(results, **tables)


def _with_symbol(table: pd.DataFrame) -> pd.DataFrame:
    table.insert(0, "symbol", table.index)
    return table
