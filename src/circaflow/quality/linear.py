"""The small linear algebra that the checks share. Matrices are genes by samples."""

import numpy as np

from circaflow.stats.linear_model import centred, column_space

_MAD_TO_SD = 1.4826


def filled(values: np.ndarray, design: np.ndarray) -> np.ndarray:
    """Centre the genes, and fill their gaps with what `design` predicts."""
    gaps, complete = np.isnan(values), centred(values)
    if gaps.any():
        space = column_space(design)
        for _ in range(4):
            complete[gaps] = (complete @ space @ space.T)[gaps]
    return complete


def steadied(variance: np.ndarray) -> np.ndarray:
    """Pull variances toward the typical one, so that no gene is trusted for a lucky small one."""
    return 0.75 * variance + 0.25 * np.median(variance) + 1e-12


def effect_sizes(
    values: np.ndarray, space: np.ndarray, null_space: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """What an orthonormal `space` explains beyond `null_space` within it, and what it leaves."""
    total, explained, by_null = (
        np.einsum("gi,gi->g", part, part) for part in (values, values @ space, values @ null_space)
    )
    return explained - by_null, np.maximum(total - explained, 0) / max(np.subtract(*space.shape), 1)


def strongest(scores: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(-scores, kind="stable")[:count]


def robust_sd(deviations: np.ndarray) -> float:
    """The standard deviation about zero, were the extreme values not there."""
    return float(_MAD_TO_SD * np.median(np.abs(deviations)))


def principal_components(values: np.ndarray, count: int = 2) -> tuple[np.ndarray, np.ndarray]:
    """The samples' scores on the first components of centred `values`, and each one's share.

    Subspace iteration (Halko et al. 2011) keeps the cost linear in the number of samples.
    """
    basis = np.random.default_rng(0).standard_normal((values.shape[1], count + 30))
    for _ in range(8):
        basis = np.linalg.qr(values.T @ (values @ basis))[0]
    _, sizes, turns = np.linalg.svd(values @ basis, full_matrices=False)
    scores = np.zeros((values.shape[1], count))
    scores[:, : len(sizes)] = (basis @ turns.T * sizes)[:, :count]
    scores *= np.sign(scores[np.abs(scores).argmax(axis=0), np.arange(count)])
    return scores, np.sum(scores**2, axis=0) / max(np.sum(values**2), 1e-300)
