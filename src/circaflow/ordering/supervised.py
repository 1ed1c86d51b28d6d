"""Fit the circle to timed samples: which genes tell time, their waves, and their joint noise."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from circaflow.ordering.circle import Array, Circle, harmonics
from circaflow.ordering.fit import GRID
from circaflow.ordering.model import FEWEST_LEVELLED_GENES

_CLEAREST_GENES = 120
_LARGEST_GENES = 80  # across platforms only a large swing stands out, however clear a small one is
_KNOWN_LOG_ODDS = 6  # in favour of a gene that cycles throughout the mouse atlas
_EVIDENCE_WEIGHT = 0.5  # samples and genes are not as independent as the evidence assumes
_MOST_FACTORS = 10
_PRIOR_DEGREES = 4
_SAMPLES_PER_GENE = 2  # with this many, the noise correlations are shrunk by half
_LABEL_CONCENTRATION = 3.6  # a von Mises with an SD of 2 h
_WRONG_LABEL_CHANCE = 0.01


@dataclass(frozen=True)
class Trained:
    """The chosen `rows`, their means and noise SDs, and the circle of the standardised values."""

    rows: np.ndarray
    centre: Array
    scale: Array
    circle: Circle

    def standardised(self, matrix: Array) -> Array:
        return (matrix[self.rows].T - self.centre) / self.scale


def fit_timed(matrix: Array, angles: Array, is_known: np.ndarray, terms: int) -> Trained:
    """Fit genes by samples, with no missing value, on the first `terms` harmonic terms.

    A recorded time is only near the tissue's own, which flattens the waves. So a second fit puts
    each sample where its label and its genes together say that it lies.
    """
    first = _fit(matrix, angles, is_known, terms)
    design = np.ones((len(angles), 1))
    likelihood = first.circle.posterior(first.standardised(matrix), design, GRID).probability
    label = np.exp(_LABEL_CONCENTRATION * (np.cos(GRID - angles[:, None]) - 1))
    own = np.angle((likelihood * (label + _WRONG_LABEL_CHANCE)) @ np.exp(1j * GRID))
    return _fit(matrix, own, is_known, terms)


def _fit(matrix: Array, angles: Array, is_known: np.ndarray, terms: int) -> Trained:
    basis = harmonics(angles)[:, :terms]
    columns, centre = basis - basis.mean(axis=0), matrix.mean(axis=1)
    covariance = np.linalg.inv(columns.T @ columns + 1e-3 * np.eye(terms))
    waves = matrix @ (columns @ covariance)
    residual = matrix - np.column_stack([centre, waves]) @ np.vstack([angles * 0 + 1, columns.T])
    degrees = max(len(angles) - terms - 1, 1)
    squares = np.einsum("gs,gs->g", residual, residual)
    typical = _PRIOR_DEGREES * np.median(squares) / degrees
    scale = np.sqrt((squares + typical) / (degrees + _PRIOR_DEGREES) + 1e-12)
    residual /= scale[:, None]

    loadings = _factor_loadings(residual)
    own = squares / scale**2 - np.square(loadings).sum(axis=1) + _PRIOR_DEGREES / 2
    own /= degrees + _PRIOR_DEGREES - loadings.shape[1]
    waves = _without_factors(waves / scale[:, None], loadings, own, covariance[0, 0])
    rows, waves = _shrunk_waves(waves, own, scale, covariance, is_known)

    shrinkage = 1 / (1 + len(angles) / (_SAMPLES_PER_GENE * len(rows)))
    target = np.diag(own[rows]) + loadings[rows] @ loadings[rows].T / degrees
    noise = shrinkage * target + (1 - shrinkage) * residual[rows] @ residual[rows].T / degrees
    if len(rows) >= FEWEST_LEVELLED_GENES:  # then a sample's overall level must not matter
        noise += np.outer(1 / scale[rows], 1 / scale[rows])
    effects = -(waves @ basis.mean(axis=0))[:, None]
    waves = np.pad(waves, ((0, 0), (0, 4 - terms)))
    circle = Circle(effects, waves, np.linalg.inv(noise), np.zeros((1, 2)))
    return Trained(rows, centre[rows], scale[rows], circle)


def _factor_loadings(residual: Array) -> Array:
    """The genes' loadings on the leading components of the noise, by subspace iteration."""
    genes, samples = residual.shape
    count = min(_MOST_FACTORS, samples // 6, genes // 30)
    loadings = np.random.default_rng(0).standard_normal((genes, min(count + 4, samples)))
    for _ in range(3):
        loadings = residual @ np.linalg.qr(residual.T @ loadings).Q
    return loadings @ np.linalg.eigh(loadings.T @ loadings).eigenvectors[:, ::-1][:, :count]


def _without_factors(waves: Array, loadings: Array, own: Array, variance: float) -> Array:
    """Remove what shared factors add to every gene's wave by chance. Clear waves get no say."""
    weight = 1 / own
    for _ in range(3):
        weighted = loadings.T * weight
        cleaned = waves - loadings @ np.linalg.lstsq(weighted @ loadings, weighted @ waves)[0]
        weight = 1 / (own + np.square(cleaned[:, :2]).sum(axis=1) / (4 * variance))
    return cleaned


def _shrunk_waves(
    waves: Array, own: Array, scale: Array, covariance: Array, is_known: np.ndarray
) -> tuple[np.ndarray, Array]:
    """Choose the rows, and shrink each harmonic by the chance that it is real."""
    parts = np.split(waves, waves.shape[1] // 2, axis=1)
    blocks = [covariance[at : at + 2, at : at + 2] for at in range(0, waves.shape[1], 2)]
    chi2 = np.column_stack(
        [
            (part @ np.linalg.inv(block) * part).sum(axis=1) / own
            for part, block in zip(parts, blocks, strict=True)
        ]
    )
    log_odds = chi2 / 2 - np.log(len(waves))
    log_odds[:, 0] += _KNOWN_LOG_ODDS * is_known
    clearest = np.argsort(-log_odds.max(axis=1))[:_CLEAREST_GENES]
    clear = np.flatnonzero(chi2[:, 0] > 3 * np.log(len(waves)))
    largest = clear[np.argsort(-np.hypot(*waves[clear, :2].T) * scale[clear])[:_LARGEST_GENES]]
    rows = np.union1d(clearest, largest)

    kept = np.maximum.accumulate(expit(_EVIDENCE_WEIGHT * log_odds[rows]), axis=1)
    kept[:, 0] *= 1 - 2 / np.maximum(chi2[rows, 0], 2)
    kept[:, 1:] *= 1 - 2 / np.maximum(chi2[rows, 1:].mean(axis=0), 2)
    return rows, waves[rows] * np.repeat(kept, 2, axis=1)
