"""Place samples from another laboratory or platform, where every gene has another baseline.

Alone, a sample has those baselines as further noise, and only genes that swing widely still tell
its time. Samples that come together share them, so they can be learned. No label is used.
"""

from dataclasses import replace

import numpy as np

from circaflow.ordering.circle import HOURS_PER_RADIAN, Array, Circle, harmonics
from circaflow.ordering.fit import GRID
from circaflow.stats.linear_model import centred

_BASIS = harmonics(GRID)
_WAVE_DOUBT = 0.3  # how much a gene's wave differs between laboratories, relative to its size
_LABORATORY_ERROR = 1.3 / HOURS_PER_RADIAN  # the same for the whole clock, as an SD
_LEAST_BASELINE_VARIANCE = 0.01
_STEPS = 15
_PRIOR_SAMPLES = 2
_LEAST_EVIDENCE = 2.5  # standard errors by which one sample must show the model's rhythm
_LEAST_EXPLAINED = 0.25  # or the share of several samples' variance that it must explain
_FEWEST_TO_EXPLAIN = 6


def transfer(circle: Circle, scale: Array, baseline: Array, values: Array) -> tuple[Array, float]:
    """Locate log2 samples by genes, given the model's `baseline` for each of those values.

    Returns
    -------
    The four rows of `Circle.locate`, with no angles if the samples do not show the model's rhythm,
    and the SD of the error that all the angles share.
    """
    seen = np.isfinite(values).any(axis=0)
    waves, scale = (circle.waves * scale[:, None])[seen], scale[seen]
    noise = np.linalg.inv(circle.precision)[seen][:, seen] * np.outer(scale, scale)
    noise += np.diag(_WAVE_DOUBT**2 * np.square(waves).sum(axis=1) / 2)
    residual, level = (values - baseline)[:, seen], baseline[:, seen].mean(axis=0)
    design = np.ones((len(values), 1))

    fitted, evidence, variance = _alone(waves, noise, level, residual)
    probability = fitted.posterior(residual, design, GRID).probability
    is_suited = evidence >= _LEAST_EVIDENCE
    if len(values) > 1:
        fitted, probability, explained = _together(waves, noise, residual, probability)
        residual = residual / _responses(fitted, noise, residual, probability)
        fitted, probability, _ = _together(waves, noise, residual, probability)
        is_suited |= len(values) >= _FEWEST_TO_EXPLAIN and explained >= _LEAST_EXPLAINED
    # The baselines cancel between samples as far as those are spread around the clock.
    bunching = np.square((probability @ _BASIS[:, :2]).mean(axis=0)).sum()
    shared = _LABORATORY_ERROR**2 + variance * (bunching if len(values) > 1 else 1)
    warp = circle.warp_variance + (shared if len(values) > 1 else _LABORATORY_ERROR**2)
    located = np.array(replace(fitted, warp_variance=warp).locate(residual, design))
    if not is_suited:
        located[:3] = np.nan
    return located, float(np.sqrt(shared))


def _circle(offsets: Array, waves: Array, noise: Array) -> Circle:
    return Circle(offsets[:, None], waves, np.linalg.inv(noise), np.zeros((1, 2)))


def _alone(
    waves: Array, noise: Array, level: Array, residual: Array
) -> tuple[Circle, float, float]:
    """The circle for one sample, how clearly a typical one shows it, and its angle's variance."""
    # Platforms differ in their zero and in their range, neither of which says anything of time.
    trend = np.column_stack([np.ones(len(level)), level - level.mean()])
    mean = np.nanmean(residual, axis=0)
    known = np.hstack([trend, waves[:, :2]])
    left = mean - known @ np.linalg.lstsq(known, mean)[0]
    spread = left @ left / max(len(left) - known.shape[1], 1)
    total = noise + max(spread, _LEAST_BASELINE_VARIANCE) * np.eye(len(left))
    circle = _circle(np.zeros(len(left)), waves, total + 100 * trend @ trend.T)
    pulled = circle.precision @ waves[:, :2]
    information = waves[:, :2].T @ pulled + 1e-9 * np.eye(2)
    scores = np.where(np.isnan(residual), mean, residual) @ pulled
    evidence = np.sqrt((scores @ np.linalg.inv(information) * scores).sum(axis=1))
    return circle, float(np.median(evidence)), 2 / float(np.trace(information))


def _responses(circle: Circle, noise: Array, residual: Array, probability: Array) -> Array:
    """How much more each gene swings than the circle expects, as platforms compress genes apart.

    A gene's variance shows that only as far as its wave makes it up, which in samples from one
    time it does not.
    """
    signal = (probability @ _BASIS @ (circle.waves - circle.waves.mean(axis=0)).T).var(axis=0)
    expected = signal + np.diag(noise) - 2 * noise.mean(axis=0) + noise.mean()
    departures = centred(residual.T).T
    departures -= departures.mean(axis=1, keepdims=True)
    squares = np.square(departures).sum(axis=0) / expected
    ratio = (squares + _PRIOR_SAMPLES) / (np.isfinite(residual).sum(axis=0) - 1 + _PRIOR_SAMPLES)
    return ratio ** (signal / expected / 2)


def _together(
    waves: Array, noise: Array, residual: Array, probability: Array
) -> tuple[Circle, Array, float]:
    """Learn the baselines, the waves' size and the noise's by EM, from each sample's own phase."""
    mean, departures = np.nanmean(residual, axis=0), centred(residual.T).T
    samples, genes = residual.shape
    noise = noise + 1  # each sample's overall level
    precision = np.linalg.inv(noise)
    information, scores = waves.T @ precision @ waves, departures @ precision @ waves
    total = np.sum(departures @ precision * departures)
    for _ in range(_STEPS):
        terms = probability @ _BASIS
        middle = terms.mean(axis=0)
        products = (_BASIS.T * probability.sum(axis=0)) @ _BASIS - samples * np.outer(
            middle, middle
        )
        agreement, power = np.sum(scores * terms), np.sum(information * products)
        # Half a sample's worth of prior keeps the size near 1 where all share one time.
        size = (agreement + np.trace(information) / 4) / (power + np.trace(information) / 4)
        left = total - 2 * size * agreement + size**2 * power
        spread = (left + genes) / (samples * genes)
        circle = _circle(mean - size * waves @ middle, size * waves, max(spread, 1) * noise)
        probability = circle.posterior(residual, np.ones((samples, 1)), GRID).probability
    levelled = departures - departures.mean(axis=1, keepdims=True)
    fitted = size * (terms - middle) @ (waves - waves.mean(axis=0)).T
    explained = 1 - np.square(levelled - fitted).sum() / max(np.square(levelled).sum(), 1e-12)
    return circle, probability, float(explained)
