"""Silence the prior's genes that are flat in this cohort.

A fit that expects a rhythm of many flat genes draws a circle through their noise, and takes the
real clock for correlated noise. So the core clock alone orders the samples first.
"""

import numpy as np
from scipy.special import expit, logit

from circaflow.ordering.circle import Array, harmonics
from circaflow.ordering.covariates import Terms
from circaflow.ordering.fit import GRID, WavePrior, first_guess, fit_circle, foreign_factors
from circaflow.ordering.model import FEWEST_CLOCK_GENES

_PILOT_STEPS = 10
_LEAST_WEIGHT = 0.02
_AMPLITUDE_VARIANCE = 0.15  # relative; in doubt, a gene that is merely weak keeps its prior


def cycling_weights(prior: WavePrior, core: np.ndarray, values: Array, design: Terms) -> Array:
    """Return factors for the prior's waves: under 1 where a gene is more likely flat than not."""
    if core.sum() < FEWEST_CLOCK_GENES:
        return np.ones(len(core))
    position = _pilot_positions(
        WavePrior(prior.waves[core], prior.variance[core]), values[:, core], design
    )
    position, residual = design.remove_from(position), design.remove_from(np.nan_to_num(values))
    information = position.T @ position + 1e-6 * np.eye(2)
    waves = np.linalg.solve(information, position.T @ residual).T
    degrees = len(values) - design.basis().shape[1] - 2
    noise = np.square(residual - position @ waves.T).sum(axis=0) / degrees + 1e-9

    # Along these axes, the two estimates of a gene are independent.
    precisions, axes = np.linalg.eigh(information)
    waves, expected = waves @ axes, prior.waves[:, :2] @ axes
    errors = noise[:, None] / precisions
    ratios = np.linalg.norm(waves, axis=1) / np.linalg.norm(expected, axis=1)
    scale = np.quantile(ratios[core], 0.6)  # above the median, as some of these may be flat too
    variance = prior.variance + _AMPLITUDE_VARIANCE * np.square(expected).sum(axis=1)
    spread = errors + scale**2 * variance[:, None]
    cycling = np.square(waves - scale * expected) / spread + np.log(spread)
    flat = np.square(waves) / errors + np.log(errors)
    evidence = (flat - cycling).sum(axis=1) / 2

    chance = np.empty(len(core))
    for group in (core, ~core):
        chance[group] = _chance_of_cycling(evidence[group])
    weights = np.clip(2 * chance, _LEAST_WEIGHT, 1)
    return weights / weights.max()


def _pilot_positions(prior: WavePrior, values: Array, design: Terms) -> Array:
    """Each sample's expected cosine and sine."""
    factors, start = foreign_factors(values, design, prior), first_guess(prior, design, values)
    circle = fit_circle(values, design, prior, factors, start, _PILOT_STEPS)
    return circle.posterior(values, design.matrix, GRID).probability @ harmonics(GRID)[:, :2]


def _chance_of_cycling(evidence: Array) -> Array:
    """Turn log likelihood ratios into probabilities, learning the share that cycles by EM."""
    share = 0.5
    for _ in range(30):
        chance = expit(evidence + logit(share))
        share = (chance.sum() + 1) / (len(chance) + 2)
    return chance
