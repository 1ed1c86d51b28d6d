"""DODR's two tests of a change in rhythm: harmonic ANOVA, and its robust form on ranks."""

import numpy as np
import pandas as pd

from circaflow.progress import blocks
from circaflow.rhythm.dodr.design import FEWEST_VALUES, PairDesign
from circaflow.rhythm.dodr.rank_regression import COARSE, FINE, dispersion, rank_residuals
from circaflow.rhythm.dodr.scale import rank_scale
from circaflow.rhythm.status import CONSTANT, OK, TOO_FEW_VALUES, gene_status
from circaflow.stats.linear_model import fit_linear_model
from circaflow.stats.variance_prior import f_tail

TOO_MANY_TIES = "too_many_ties"
_SMALLEST_NOISE = 1e-9  # as a share of the gene's spread; less is rounding error
# On Gaussian noise the rank statistic is too large by about this power of the share of degrees
# of freedom that are left, and has this many times as many. docs/dodr.md has the null rates.
_INFLATION_POWER = 0.8
_DF_FACTOR = 1.4


def compare_rhythms(values: np.ndarray, design: PairDesign, robust: bool = True) -> pd.DataFrame:
    """Give each row of `values`, in all the model's samples, its `p`, `f` and `status`."""
    p, f = np.full((2, len(values)), np.nan)
    status = np.empty(len(values), object)
    for rows in blocks(*values.shape, "DODR", size=100_000):
        block = values[rows][:, design.members]
        status[rows] = _status(block, design, robust)
        chosen = np.flatnonzero(status[rows] == OK)
        if chosen.size:
            p[rows][chosen], f[rows][chosen] = _test(block[chosen], design, robust)
    status[(status == OK) & np.isnan(p)] = TOO_FEW_VALUES
    return pd.DataFrame({"p": p, "f": f, "status": status})


def _status(values: np.ndarray, design: PairDesign, robust: bool) -> np.ndarray:
    status = gene_status(values)
    groups = values[:, design.is_second], values[:, ~design.is_second]
    counts = np.array([np.sum(~np.isnan(group), axis=1) for group in groups])
    if robust:
        # A value that most samples have is the middle one. Ranks then show no noise at all.
        middle = np.take_along_axis(np.sort(values), counts.sum(axis=0)[:, None] // 2, axis=1)
        is_tied = 2 * np.sum(values == middle, axis=1) > counts.sum(axis=0)
        status[is_tied & (status == OK)] = TOO_MANY_TIES
    status[(gene_status(groups[0]) == CONSTANT) & (gene_status(groups[1]) == CONSTANT)] = CONSTANT
    status[counts.min(axis=0) < FEWEST_VALUES] = TOO_FEW_VALUES
    return status


def _test(values: np.ndarray, design: PairDesign, robust: bool) -> tuple[np.ndarray, np.ndarray]:
    for group in (design.is_second, ~design.is_second):
        values[:, group] -= np.nanmean(values[:, group], axis=1, keepdims=True)
    floor = _SMALLEST_NOISE * np.nanstd(values, axis=1)
    models = design.shared, design.full
    fits = [fit_linear_model(values, model) for model in models]
    residuals = [values - fit.coefficients @ m.T for fit, m in zip(fits, models, strict=True)]
    df = fits[1].df
    df = np.where((df > 0) & (fits[0].df == df + 2), df, np.nan)
    if not robust:
        reduced, full = (np.nansum(part**2, axis=1) for part in residuals)
        f = np.maximum(reduced - full, 0) / 2 / np.maximum(full / df, floor**2)
        return f_tail(f, 2, df), f

    for part, model, rounding in zip(residuals, models, (COARSE, FINE), strict=True):
        noise = np.maximum(np.nanstd(part, axis=1), floor)[:, None]
        part[:] = noise * rank_residuals(part / noise, model, rounding)
    count = np.sum(~np.isnan(values), axis=1)
    tau = np.maximum(rank_scale(residuals[1], count - 1 - df), floor)
    f = np.maximum(dispersion(residuals[0]) - dispersion(residuals[1]), 0) / tau
    if not design.is_calibrated:
        return f_tail(f, 2, df), f
    f *= (df / (count - 1)) ** _INFLATION_POWER
    return f_tail(f, 2, _DF_FACTOR * df), f
