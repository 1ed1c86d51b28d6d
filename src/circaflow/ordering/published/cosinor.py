"""The paper's modified cosinor regression, for phases that were inferred from expression."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from circaflow.ordering.circle import HOURS_PER_RADIAN, Array, angle_grid
from circaflow.progress import gene_blocks
from circaflow.stats import circular
from circaflow.stats.linear_model import centred, fit_linear_model
from circaflow.stats.multiple_testing import benjamini_hochberg
from circaflow.study.basis import cosinor_design
from circaflow.study.inputs import read_input

CUTOFF = 0.05
_CUTS = 24
_LEAST_RATIO = 1.66
_PARAMETERS = 5  # the line's two, its cut point, the cosine and the sine


def peak_time(waves: Array) -> Array:
    """The peak in hours of each row's cosine and sine coefficients."""
    return circular.wrap(np.arctan2(waves[:, 1], waves[:, 0]) * HOURS_PER_RADIAN)


def modified_cosinor(expression: pd.DataFrame, phase: object) -> pd.DataFrame:
    """Test each gene's sinusoid against a straight line in phase (Anafi et al. 2017).

    An ordering can turn a trend into a sawtooth, so the null model is a line, cut at the best of
    24 phases. The test runs on the linear scale. Its p-values are too small, because the phases
    come from the same data; the paper answers that with strict cutoffs.

    Returns
    -------
    For each gene `p`, `q`, `p_bonferroni`, `amplitude` (log2), `peak_time`, `peak_trough_ratio`,
    and `significant`: a Bonferroni p under 0.05 and a ratio above 1.66.
    """
    given = read_input(expression)
    frame, hours = given.expression, given.hours(phase, "phase")
    matrix = frame.to_numpy()
    parts = [_test(matrix[rows], hours) for rows in gene_blocks(matrix, "Cosinor regression")]
    table = pd.concat(parts).set_axis(frame.index)
    table.loc[table["status"] != "ok", table.columns != "status"] = np.nan
    table.insert(1, "q", benjamini_hochberg(table["p"]))
    table.insert(2, "p_bonferroni", (table["p"] * table["p"].count()).clip(upper=1))
    is_rhythmic = (table["p_bonferroni"] < CUTOFF) & (table["peak_trough_ratio"] > _LEAST_RATIO)
    table.insert(len(table.columns) - 1, "significant", is_rhythmic)
    return table


def _test(log2_values: Array, hours: Array) -> pd.DataFrame:
    values, design = np.exp2(log2_values), cosinor_design(hours)
    lines = (hours[:, None] / HOURS_PER_RADIAN + angle_grid(_CUTS)) % (2 * np.pi)
    observed, deviations = np.isfinite(values).astype(float), centred(values)
    counts = observed.sum(axis=1)
    line_squares = observed @ lines**2 - (observed @ lines) ** 2 / np.maximum(counts, 1)[:, None]
    gains = (deviations @ lines) ** 2 / np.maximum(line_squares, 1e-12)
    cuts, total = gains.argmax(axis=1), np.square(deviations).sum(axis=1)
    line_error, full_error = total - gains.max(axis=1), np.empty(len(values))
    for cut in np.unique(cuts):
        fit = fit_linear_model(values[cuts == cut], np.column_stack([design, lines[:, cut]]))
        full_error[cuts == cut] = fit.variance * fit.df

    linear = fit_linear_model(values, design).coefficients
    height = np.hypot(linear[:, 1], linear[:, 2])
    degrees = counts - _PARAMETERS
    with np.errstate(divide="ignore", invalid="ignore"):
        f = np.maximum(line_error - full_error, 0) / 2 / (full_error / degrees)
        ratio = (linear[:, 0] + height) / np.maximum(linear[:, 0] - height, 0)
    is_constant = total <= 1e-20 * np.nansum(np.square(values), axis=1)
    return pd.DataFrame(
        {
            "p": fdtrc(2, degrees, f),
            "amplitude": np.hypot(*fit_linear_model(log2_values, design).coefficients[:, 1:].T),
            "peak_time": peak_time(linear[:, 1:]),
            "peak_trough_ratio": ratio,
            "status": np.select([degrees < 1, is_constant], ["too_few_values", "constant"], "ok"),
        }
    )
