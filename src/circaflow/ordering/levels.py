"""Genes' mean levels in groups that have no phases, by a test that needs none."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from circaflow.rhythm.status import CONSTANT, OK, TOO_FEW_VALUES
from circaflow.stats.empirical_bayes import moderate
from circaflow.stats.linear_model import column_space, fit_linear_model
from circaflow.stats.multiple_testing import benjamini_hochberg
from circaflow.study.design import Design


def mean_levels(
    expression: pd.DataFrame, design: Design, left_out: Collection[str], cutoff: float
) -> pd.DataFrame:
    """Compare each group with the reference, where either is left out, by a moderated t test."""
    reference, *others = design.labels
    tables = [
        _compared(expression, design, code, cutoff).assign(contrast=f"{name}_vs_{reference}")
        for code, name in enumerate(others, 1)
        if name in left_out or reference in left_out
    ]
    return pd.concat(tables)[
        ["contrast", "status", "p", "q", "significant", "log2_fold_change", "f"]
    ]


def joined_levels(on_phases: pd.DataFrame, plain: pd.DataFrame) -> pd.DataFrame:
    """Add the comparisons of `mean_levels` to those among the ordered groups, which may be none."""
    return pd.concat([on_phases, plain]) if len(on_phases) else plain


def _compared(expression: pd.DataFrame, design: Design, code: int, cutoff: float) -> pd.DataFrame:
    members = np.isin(design.codes, [0, code])
    columns = np.column_stack(
        [design.codes == code, design.codes >= 0, *design.covariates.values()]
    )
    values, columns = expression.to_numpy()[:, members], columns[members].astype(float)
    if design.subjects is not None:  # a subject's samples in one group count once
        units = design.subjects[members] * 2 + columns[:, 0]
        values = pd.DataFrame(values.T).groupby(units).mean().to_numpy().T
        columns = pd.DataFrame(columns).groupby(units).mean().to_numpy()
    matrix = np.column_stack([columns[:, 0], column_space(columns[:, 1:])])
    varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    table = pd.DataFrame(np.nan, expression.index, ["p", "log2_fold_change", "f"])
    if varies.any() and len(matrix) > column_space(matrix).shape[1] == matrix.shape[1]:
        test = moderate(fit_linear_model(values[varies], matrix)).test(np.eye(matrix.shape[1])[0])
        table.loc[varies] = np.column_stack([test.p, test.estimate, test.f])
    status = np.select([~varies, table["p"].isna()], [CONSTANT, TOO_FEW_VALUES], OK)
    q = benjamini_hochberg(table["p"])
    return table.assign(status=status, q=q, significant=q <= cutoff)
