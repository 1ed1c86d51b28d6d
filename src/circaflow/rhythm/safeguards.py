"""Two ways in which real designs break the plain linear model, and the default's corrections."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from circaflow.rhythm.basis import Basis, Harmonics
from circaflow.stats.empirical_bayes import ModeratedFit
from circaflow.stats.linear_model import indicators, residuals_in_blocks

_FEWEST_GENES = 200
_FEWEST_GROUP_DF = 3
_HIGHEST_HARMONIC = 24


def group_weights(values: np.ndarray, space: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Weigh each sample by how noisy its group is, in the consensus of all genes.

    A small, noisy group would otherwise borrow the variance of a large, quiet one.
    """
    members = indicators(codes)
    df = (1 - np.sum(space**2, axis=1)) @ members
    if len(df) < 2 or df.min() < _FEWEST_GROUP_DF or len(values) < _FEWEST_GENES:
        return np.ones(len(codes))
    squares = np.vstack([block**2 @ members for block in residuals_in_blocks(values, space)])
    squares = squares[(squares > 1e-12).all(axis=1)]
    if len(squares) < _FEWEST_GENES:
        return np.ones(len(codes))
    log_variance = np.log(squares).mean(axis=0) - special.digamma(df / 2)
    return np.exp(log_variance.mean() - log_variance)[codes]


def unmodelled_waves(time: np.ndarray, basis: Basis) -> np.ndarray:
    """Harmonics that the curve lacks, each as large as it tends to be in a sharp waveform."""
    order = np.repeat(np.arange(1, _HIGHEST_HARMONIC + 1), 2)
    waves = Harmonics(basis.period, _HIGHEST_HARMONIC).columns(time) / order**GAMMA
    return waves[:, order > basis.size // 2]


GAMMA = 0.5


@dataclass(frozen=True)
class Misfit:
    """How strong each gene's unmodelled harmonics are, as a variance on `df`.

    Where conditions were sampled at different times, a waveform that they share gives each a
    different cosinor. That error is added to the test of their difference.
    """

    variance: np.ndarray
    df: float


def estimate_misfit(
    values: np.ndarray, space: np.ndarray, waves: np.ndarray, moderated: ModeratedFit
) -> Misfit | None:
    """Match the residuals' energy along `waves` to its expectation, if the design shows any."""
    unfitted = waves - space @ (space.T @ waves)
    sizes = np.linalg.svd(unfitted, compute_uv=False) ** 2
    if sizes.sum() < 1e-9:
        return None
    blocks = residuals_in_blocks(values, space)
    energy = np.concatenate([np.sum((block @ unfitted) ** 2, axis=1) for block in blocks])
    # The gene's variance has taken up part of the misfit already.
    gain = np.maximum(np.sum(sizes**2) - sizes.sum() ** 2 / moderated.df, np.sum(sizes**2) / 4)
    variance = np.maximum(energy - moderated.variance * sizes.sum(), 0) / gain
    return Misfit(variance, np.sum(sizes**2) ** 2 / np.sum(sizes**4))
