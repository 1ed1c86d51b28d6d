import numpy as np
from scipy.stats import multivariate_t

from circaflow.ordering.circle import NOISE_DEGREES, Circle, angle_grid, harmonics


def test_the_posterior_is_scipys_marginal_t_density_whatever_is_missing():
    rng = np.random.default_rng(1)
    root = rng.normal(size=(6, 6))
    scale = root @ root.T + np.eye(6)
    circle = Circle(
        rng.normal(size=(6, 1)),
        rng.normal(size=(6, 4)),
        np.linalg.inv(scale),
        np.array([[0.5, -1]]),
    )
    values = rng.normal(size=(12, 6))
    values[rng.random(values.shape) < 0.3] = np.nan
    grid = angle_grid(24)
    curve = circle.effects.T + harmonics(grid) @ circle.waves.T

    posterior = circle.posterior(values, np.ones((12, 1)), grid)
    for row, probability in zip(values, posterior.probability, strict=True):
        seen = ~np.isnan(row)
        noise = multivariate_t(shape=scale[np.ix_(seen, seen)], df=NOISE_DEGREES)
        expected = noise.pdf(row[seen] - curve[:, seen]) * np.exp(0.5 * np.cos(grid) - np.sin(grid))
        np.testing.assert_allclose(probability, expected / expected.sum(), rtol=1e-8)
