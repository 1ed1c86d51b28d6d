"""Fit a phase model to a cohort: choose its genes, fit the prior's, then recruit more."""

from dataclasses import replace

import numpy as np
import pandas as pd

from circaflow.annotation import CORE_CLOCK, best_rows
from circaflow.errors import InputError, listing
from circaflow.ordering.circle import HOURS_PER_RADIAN, Array, Circle, harmonics
from circaflow.ordering.covariates import Coding, Terms
from circaflow.ordering.fit import (
    GRID,
    WavePrior,
    first_guess,
    fit_circle,
    foreign_factors,
    with_recruits,
)
from circaflow.ordering.model import FEWEST_CLOCK_GENES, PhaseModel, standardised
from circaflow.ordering.prior import WAVE_COLUMNS, in_internal_time, turned
from circaflow.ordering.screen import cycling_weights
from circaflow.ordering.subtypes import marks_a_subtype
from circaflow.progress import gene_blocks
from circaflow.stats.linear_model import centred

FEWEST_SAMPLES = 8
MOST_RECRUITS = 40
# Recruits are fitted to the first phases, so they sharpen those but keep their errors.
_RECRUITS_ERROR = 0.45 / HOURS_PER_RADIAN
_FIRST_STEPS, _RECRUIT_STEPS = 40, 10


def check_size(samples: int, design_rank: int = 1) -> None:
    if samples - design_rank + 1 < FEWEST_SAMPLES:
        covariates = f", plus {design_rank - 1} for the covariates" if design_rank > 1 else ""
        raise InputError(
            f"Ordering needs at least {FEWEST_SAMPLES} samples{covariates}, but there are "
            f"{samples}. A model saved from a larger cohort can place any number."
        )


def find_clock_genes(expression: pd.DataFrame, names: pd.Index, prior: pd.DataFrame) -> pd.Series:
    """Find the row of each of the prior's genes that varies and is mostly measured."""
    rows = np.flatnonzero(names.isin(prior.index))
    rows = rows[is_usable(expression.to_numpy()[rows])]
    found = best_rows(expression.iloc[rows], names[rows], prior.index)
    if len(found) < FEWEST_CLOCK_GENES:
        raise InputError(
            f"Ordering needs at least {FEWEST_CLOCK_GENES} clock genes that vary, but found "
            f"{len(found)}{': ' * bool(len(found))}{listing(found.index)}. It looked for "
            f"{listing(prior.index)} among names such as {listing(expression.index, 3)}. Put genes "
            "in rows, and give their symbols unless they are mouse or human Ensembl or Entrez IDs."
        )
    return pd.Series(rows[found], found.index)


def fit_model(
    expression: pd.DataFrame,
    names: pd.Index,
    clock_rows: pd.Series,
    prior: pd.DataFrame,
    coding: Coding,
    design: Terms,
    recruitable: np.ndarray | bool = True,
) -> tuple[PhaseModel, Array]:
    """Return the model, and the cohort's standardised values for its genes.

    `clock_rows` gives the rows of the prior's genes. `recruitable` marks the other rows that may
    join the model.
    """
    matrix, prior = expression.to_numpy(), prior.loc[clock_rows.index]
    rows = clock_rows.to_numpy()
    scaling = _scaling(matrix[rows], design)
    values = standardised(matrix[rows].T, scaling)
    wave_prior = WavePrior(
        prior[WAVE_COLUMNS].to_numpy() / scaling[["scale"]].to_numpy(),
        np.square(prior["spread"].to_numpy() / scaling["scale"].to_numpy()),
    )
    weights = cycling_weights(wave_prior, prior.index.isin(CORE_CLOCK), values, design)[:, None]
    start = first_guess(wave_prior, design, values)
    start = replace(start, waves=start.waves * weights)
    wave_prior = WavePrior(wave_prior.waves * weights, wave_prior.variance * weights[:, 0] ** 2)
    factors = foreign_factors(values, design, wave_prior)
    circle = fit_circle(values, design, wave_prior, factors, start, _FIRST_STEPS)

    candidates = recruitable & ~names.isin(prior.index)
    recruits = _recruit(matrix, candidates, circle, values, design)
    if len(recruits):
        rows = np.concatenate([rows, recruits])
        scaling = _scaling(matrix[rows], design)
        values = standardised(matrix[rows].T, scaling)
        start = with_recruits(circle, len(recruits))
        circle = fit_circle(values, design, wave_prior, factors, start, _RECRUIT_STEPS)
        doubt = _RECRUITS_ERROR**2 * len(recruits) / MOST_RECRUITS
        circle = replace(circle, warp_variance=circle.warp_variance + doubt)

    log2_waves = circle.waves[: len(prior)] * scaling[["scale"]].to_numpy()[: len(prior)]
    _, angle = in_internal_time(log2_waves, prior.index)
    circle = replace(
        circle, waves=turned(circle.waves, angle), density=turned(circle.density, angle)
    )
    roles = np.repeat(["prior", "recruited"], [len(prior), len(recruits)])
    genes = scaling.assign(name=names[rows], role=roles)
    return PhaseModel(genes.set_axis(expression.index[rows].astype(str)), coding, circle), values


def _inner_range(values: Array) -> tuple[Array, Array]:
    """The 5th and 95th percentiles of each row, which never are its most extreme values."""
    counts = np.isfinite(values).sum(axis=1)
    ordered, rows = np.sort(values, axis=1), np.arange(len(values))
    tail = np.minimum(np.ceil(0.05 * counts).astype(int), counts // 2)
    return ordered[rows, tail], ordered[rows, np.maximum(counts - 1 - tail, 0)]


def is_usable(values: Array) -> np.ndarray:
    low, high = _inner_range(values)
    return (high - low > 1e-9) & (2 * np.isfinite(values).sum(axis=1) >= values.shape[1])


def limits(values: Array) -> tuple[Array, Array]:
    """Bounds for each row that only wild values pass."""
    low, high = _inner_range(values)
    return 2 * low - high, 2 * high - low


def _scaling(values: Array, design: Terms) -> pd.DataFrame:
    """Each gene's limits, and its mean and SD within them."""
    low, high = limits(values)
    clipped = np.clip(values.T, low, high)
    centre = np.nanmean(clipped, axis=0)
    scale = design.remove_from(np.nan_to_num(clipped - centre)).std(axis=0)
    scale = np.maximum(scale, 0.01 * (high - low))  # a covariate may explain a gene entirely
    return pd.DataFrame({"low": low, "high": high, "centre": centre, "scale": scale})


def _recruit(
    matrix: Array, candidates: np.ndarray, circle: Circle, values: Array, design: Terms
) -> np.ndarray:
    """Pick the rows that follow the phases best, of those that pass a Bonferroni cutoff."""
    posterior = circle.posterior(values, design.matrix, GRID)
    weight = np.sqrt(posterior.weighted.sum(axis=1))
    null = design.basis(weight)
    position = posterior.probability @ harmonics(GRID)[:, :2] * weight[:, None]
    axes = np.hstack([null, np.linalg.qr(position - null @ (null.T @ position)).Q])
    explained = np.zeros(len(matrix))
    for rows in gene_blocks(matrix, "Recruiting genes"):
        block = centred(matrix[rows]) * weight
        squares = np.square(block @ axes)
        left = np.einsum("gs,gs->g", block, block) - squares[:, :-2].sum(axis=1)
        explained[rows] = squares[:, -2:].sum(axis=1) / np.maximum(left, 1e-9)
    # The F test on two terms has p = (1 - explained) ** (degrees / 2).
    degrees = len(values) - axes.shape[1]
    cutoff = 1 - (0.05 / max(candidates.sum(), 1)) ** (2 / degrees)
    passed = np.flatnonzero(candidates & (explained > cutoff))
    best = passed[np.argsort(-explained[passed])][: 5 * MOST_RECRUITS]
    best = best[is_usable(matrix[best])]
    genes, position = centred(matrix[best]).T, position / weight[:, None]
    is_marker = marks_a_subtype(genes, position - position.mean(axis=0))
    is_marker |= marks_a_subtype(design.remove_from(genes), design.remove_from(position))
    return best[~is_marker][:MOST_RECRUITS]
