"""DODR's two tests of a change in rhythm: harmonic ANOVA, and its robust form on ranks."""

import numpy as np
import pandas as pd

from circaflow.progress import gene_blocks
from circaflow.rhythm.dodr.design import FEWEST_VALUES, PairDesign, pair_design
from circaflow.rhythm.dodr.guard import Guard
from circaflow.rhythm.dodr.rank_regression import COARSE, FINE, dispersion, rank_residuals
from circaflow.rhythm.dodr.scale import rank_scale
from circaflow.rhythm.model import RhythmModel
from circaflow.rhythm.safeguards import group_weights
from circaflow.rhythm.status import CONSTANT, OK, TOO_FEW_VALUES, gene_status
from circaflow.stats.linear_model import column_space, fit_linear_model, residuals_in_blocks
from circaflow.stats.variance_prior import f_tail
from circaflow.study.conditions import Contrast

TOO_MANY_TIES = "too_many_ties"
# Shares of all pairs of samples. The scale rests on the closest fifth or so, which ties distort.
_MOST_TIED, _MOST_TIED_CALIBRATED = 0.5, 0.1
_BAD_SAMPLE = 2  # has residuals this many times as large as the others of its group
_SMALLEST_NOISE = 1e-9  # as a share of the gene's spread; less is rounding error
# On Gaussian noise the rank statistic is too large by about this power of the share of degrees
# of freedom that are left, and has this many times as many. docs/dodr.md has the null rates.
_INFLATION_POWER = 0.8
_DF_FACTOR = 1.4


def compare_rhythms(
    values: np.ndarray,
    model: RhythmModel,
    contrast: Contrast,
    robust: bool = True,
    guard: Guard | None = None,
) -> pd.DataFrame:
    """Give each row of `values`, in all the model's samples, its `p`, `f` and `status`."""
    design = pair_design(model, contrast)
    if design.is_calibrated:
        design = design.with_equal_noise(_sample_weights(values, design))
    f, df = np.full((2, len(values)), np.nan)
    status = np.empty(len(values), object)
    for rows in gene_blocks(values, "DODR", size=100_000):
        block = values[rows][:, design.members]
        status[rows] = _status(block, design, robust)
        chosen = np.flatnonzero(status[rows] == OK)
        if chosen.size:
            f[rows][chosen], df[rows][chosen] = _test(block[chosen], design, robust)
    status[(status == OK) & np.isnan(f)] = TOO_FEW_VALUES
    if guard is not None:
        status = np.where(status == OK, guard.status, status)
        f, df = guard.discounted(np.where(status == OK, f, np.nan), df)
    return pd.DataFrame({"p": f_tail(f, 2, df), "f": f, "status": status})


def _sample_weights(values: np.ndarray, design: PairDesign) -> np.ndarray:
    """Weigh each group by its noise. One bad sample, which ranks can bear, does not count."""
    own = values if design.members.all() else values[:, design.members]
    space, codes = column_space(design.full), design.is_second.astype(int)
    size = np.sum([np.abs(block).sum(axis=0) for block in residuals_in_blocks(own, space)], axis=0)
    typical = np.array([np.median(size[codes == code]) for code in (0, 1)])
    usual = size <= _BAD_SAMPLE * typical[codes]
    if usual.all():
        return group_weights(own, space, codes)
    weights = group_weights(own[:, usual], column_space(design.full[usual]), codes[usual])
    return np.array([weights[codes[usual] == code][0] for code in (0, 1)])[codes]


def _status(values: np.ndarray, design: PairDesign, robust: bool) -> np.ndarray:
    status = gene_status(values)
    groups = values[:, design.is_second], values[:, ~design.is_second]
    counts = np.array([np.sum(~np.isnan(group), axis=1) for group in groups])
    if robust:
        limit = _MOST_TIED_CALIBRATED if design.is_calibrated else _MOST_TIED
        pairs = counts.sum(axis=0) * (counts.sum(axis=0) - 1) / 2
        status[(_tied_pairs(values) > limit * pairs) & (status == OK)] = TOO_MANY_TIES
    status[(gene_status(groups[0]) == CONSTANT) & (gene_status(groups[1]) == CONSTANT)] = CONSTANT
    status[counts.min(axis=0) < FEWEST_VALUES] = TOO_FEW_VALUES
    return status


def _tied_pairs(values: np.ndarray) -> np.ndarray:
    place = np.arange(1, values.shape[1])
    run_starts = np.maximum.accumulate(place * (np.diff(np.sort(values)) != 0), axis=1)
    return np.sum(place - run_starts, axis=1)


def _test(values: np.ndarray, design: PairDesign, robust: bool) -> tuple[np.ndarray, np.ndarray]:
    """The F statistic, and the degrees of freedom of its denominator."""
    for group in (design.is_second, ~design.is_second):
        values[:, group] -= np.nanmean(values[:, group], axis=1, keepdims=True)
    values *= design.gain
    floor = _SMALLEST_NOISE * np.nanstd(values, axis=1)
    models = design.shared, design.full
    fits = [fit_linear_model(values, model) for model in models]
    residuals = [values - fit.coefficients @ m.T for fit, m in zip(fits, models, strict=True)]
    df = fits[1].df
    df = np.where((df > 0) & (fits[0].df == df + 2), df, np.nan)
    if not robust:
        reduced, full = (np.nansum(part**2, axis=1) for part in residuals)
        f = np.maximum(reduced - full, 0) / 2 / np.maximum(full / df, floor**2)
        return f, df

    for part, model, rounding in zip(residuals, models, (COARSE, FINE), strict=True):
        noise = np.maximum(np.nanstd(part, axis=1), floor)[:, None]
        part[:] = noise * rank_residuals(part / noise, model, rounding)
    count = np.sum(~np.isnan(values), axis=1)
    tau = np.maximum(rank_scale(residuals[1], count - 1 - df), floor)
    f = np.maximum(dispersion(residuals[0]) - dispersion(residuals[1]), 0) / tau
    if not design.is_calibrated:
        return f, df
    return f * (df / (count - 1)) ** _INFLATION_POWER, _DF_FACTOR * df
