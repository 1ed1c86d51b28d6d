"""Whether samples lie on a ring in the plane of the clock, or merely fill a cloud there.

The plane is found from the prior and the genes' covariances alone. In a Gaussian cloud those say
nothing about the shape of the whitened points, so plain noise is the null, whatever the cohort.
"""

from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import ndtri

from circaflow.ordering.circle import Array
from circaflow.ordering.covariates import Terms
from circaflow.ordering.prior import is_leading

_MOST_NULL_SAMPLES = 200  # a larger cohort must look as much like a ring as one of this size
_WILD_DISTANCE = 2.5  # off the plane, in medians
_CHANCE_F = 4  # a lesser gene counts only as far as it follows the core better than this
_CLOUD_DEGREES = 4
_BUNCHING_GAIN = 0.85  # times -log(1 - resultant²), about what a von Mises gains on a uniform
_GAUSSIAN = -np.log(2 * np.pi) - 1  # the mean log density of whitened points


def ring_scores(
    values: Array, scale: Array, design: Terms, prior: pd.DataFrame, draws: int, seed: int
) -> pd.DataFrame:
    """Score the cohort (row 0) and Gaussian clouds, given standardised samples by genes.

    Both scores are log likelihood ratios for each sample. `ring` sets a ring or an arc against a
    cloud, which may have heavy tails. `bend` sets it against any spread along a line, such as
    two clusters.
    """
    points, design = _clock_plane(np.nan_to_num(values), scale, design, prior)
    rows = np.lexsort(design.matrix.T)[:_MOST_NULL_SAMPLES]
    null = _cloud_scores(tuple(map(tuple, design.of_samples(rows).basis())), draws, seed)
    return pd.DataFrame(np.vstack([_scores(points[None]), null]), columns=["ring", "bend"])


@lru_cache(maxsize=16)
def _cloud_scores(basis: tuple[tuple[float, ...], ...], draws: int, seed: int) -> Array:
    """Score noise from which the covariates in `basis` are removed, as they are from a cohort."""
    columns = np.array(basis)
    clouds = np.random.default_rng(seed).standard_normal((draws, len(columns), 2))
    return _scores(clouds - columns @ (columns.T @ clouds))


def _clock_plane(
    values: Array, scale: Array, design: Terms, prior: pd.DataFrame
) -> tuple[Array, Terms]:
    """Project the samples that are not wild on the clock's axes, the stronger one first."""
    waves = prior[["cos", "sin"]].to_numpy() / scale[:, None]
    trust = prior[["consistency"]].to_numpy() ** 4
    pattern = trust * waves / np.sqrt(np.linalg.norm(waves, axis=1, keepdims=True))
    residual, plane = design.remove_from(values), np.linalg.qr(pattern).Q
    distance = np.linalg.norm(residual - residual @ plane @ plane.T, axis=1)
    is_tame = distance <= _WILD_DISTANCE * np.median(distance)
    design = design.of_samples(is_tame)
    residual = design.remove_from(values[is_tame])
    residual /= np.maximum(residual.std(axis=0), 1e-9)

    core = is_leading(prior)
    loadings = residual.T @ _whitened(residual[:, core] @ pattern[core]) / len(residual)
    shared = np.square(loadings).sum(axis=1, keepdims=True)
    own = np.maximum(1 - shared, 0.03)
    f = shared / own * (len(residual) - 3) / 2
    weight = np.where(core[:, None], 1, 1 - _CHANCE_F / np.maximum(f, _CHANCE_F)) / own
    expected = pattern @ np.linalg.lstsq(pattern[core], loadings[core])[0]
    points = residual @ (weight * (expected + trust * loadings / 2))
    # Whitened axes that are turned so that the first explains the most of the core's variance.
    points = _whitened(points)
    return points @ np.linalg.svd(points.T @ residual[:, core], full_matrices=False).U, design


def _whitened(points: Array) -> Array:
    centred = points - points.mean(axis=-2, keepdims=True)
    return np.linalg.qr(centred).Q * np.sqrt(points.shape[-2])


def _scores(points: Array) -> Array:
    """`points` is draws by samples by two."""
    points = _whitened(points)
    ring, cloud = _ring_likelihood(points), _cloud_likelihood(points)
    line = np.maximum(cloud, _GAUSSIAN + _negentropy(points[..., 0]))
    return np.column_stack([ring - cloud, ring - line])


def _regress(values: Array, terms: Array, ridge: float) -> tuple[Array, Array]:
    """The intercepts and slopes of each draw's values on its two terms."""
    columns = np.concatenate([np.ones_like(terms[..., :1]), terms], axis=-1)
    fit = np.linalg.solve(columns.mT @ columns + np.diag([0, ridge, ridge]), columns.mT @ values)
    return fit[:, :1], fit[:, 1:]


def _polar(points: Array) -> tuple[Array, Array]:
    radius = np.maximum(np.hypot(points[..., 0], points[..., 1]), 1e-9)
    return radius, points / radius[..., None]


def _ring_likelihood(points: Array) -> Array:
    """Fit a circle with a free centre (Kåsa 1976), refine it to an ellipse, and score that."""
    squares = np.minimum(np.square(points).sum(axis=-1, keepdims=True), 8)
    _, direction = _polar(points - _regress(squares, points, 0.5)[1].mT / 2)
    centre, axes = _regress(points, direction, 1e-9)
    radius, direction = _polar((points - centre) @ np.linalg.pinv(axes))
    area = radius.std(axis=1) * radius.mean(axis=1) * np.abs(np.linalg.det(axes))
    resultant = np.square(direction.mean(axis=1)).sum(axis=1)
    bunching = -_BUNCHING_GAIN * np.log1p(-resultant)
    return bunching - np.log(np.maximum(area, 1e-9)) - 1.5 * np.log(2 * np.pi) - 0.5


def _cloud_likelihood(points: Array) -> Array:
    """The better of a Gaussian and Student's t. A few far points would otherwise draw an arc."""
    weight = np.ones_like(points[..., :1])
    for _ in range(5):
        share = weight / weight.sum(axis=1, keepdims=True)
        centred = points - share.mT @ points
        scatter = (centred * share).mT @ centred + 1e-9 * np.eye(2)
        distance = (centred @ np.linalg.inv(scatter) * centred) @ np.ones((2, 1))
        weight = 1 / (_CLOUD_DEGREES + distance)
    tails = (_CLOUD_DEGREES + 2) / 2 * np.log1p(distance / _CLOUD_DEGREES).mean(axis=(1, 2))
    return np.maximum(_GAUSSIAN, -np.log(2 * np.pi * np.sqrt(np.linalg.det(scatter))) - tails)


def _negentropy(values: Array) -> Array:
    """What each row's own distribution gains on a Gaussian, from its spacings (Vasicek 1976)."""
    count = values.shape[1]
    ranks, reach = np.arange(count), round(np.sqrt(count))
    normal = ndtri((ranks + 0.5) / count)
    ordered = np.vstack([normal / normal.std(), np.sort(values, axis=1)])
    above, below = np.minimum(ranks + reach, count - 1), np.maximum(ranks - reach, 0)
    entropy = np.log(ordered[:, above] - ordered[:, below] + 1e-9).mean(axis=1)
    return entropy[0] - entropy[1:]
