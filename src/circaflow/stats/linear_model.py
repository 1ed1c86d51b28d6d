"""One linear model, fitted to every gene at once (Smyth 2004)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from circaflow.progress import blocks, gene_blocks

RANK_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Blocks:
    """Groups of samples, such as one subject's, numbered from zero by `codes`.

    Errors within a block share a `correlation`. With none, each block has a fixed effect instead.
    """

    codes: np.ndarray
    correlation: float | None = None

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Add up each row's entries within blocks."""
        order = np.argsort(self.codes, kind="stable")
        starts = np.flatnonzero(np.diff(self.codes[order], prepend=-1))
        return np.add.reduceat(values[:, order], starts, axis=1, dtype=float)

    def means(self, values: np.ndarray) -> np.ndarray:
        """Average each row's entries within blocks, over those that are not missing."""
        seen = ~np.isnan(values)
        with np.errstate(invalid="ignore"):
            return self.sums(np.where(seen, values, 0)) / self.sums(seen)

    def whiten(self, scaled: np.ndarray, root: np.ndarray) -> np.ndarray:
        """Remove what a block shares from rows that were multiplied by `root` weights."""
        if self.correlation is None:
            level = self.sums(scaled * root) / np.maximum(self.sums(root**2), 1e-300)
            return scaled - root * level[:, self.codes]
        rho, seen = self.correlation, root > 0
        size = np.maximum(self.sums(seen), 1)
        shrink = (1 - np.sqrt((1 - rho) / (1 + (size - 1) * rho))) / size
        return (scaled - seen * (self.sums(scaled) * shrink)[:, self.codes]) / np.sqrt(1 - rho)

    def df(self, weight: np.ndarray) -> np.ndarray | int:
        """The degrees of freedom that the blocks take from each row."""
        return np.count_nonzero(self.sums(weight), axis=1) if self.correlation is None else 0


@dataclass(frozen=True)
class LinearFit:
    """Least-squares estimates for each gene.

    `covariance` is in units of the gene's `variance`. Its first axis has length one where all
    genes share it. `blind` projects onto the combinations of coefficients that a gene's values
    cannot estimate, for the genes in `deficient`; `design_blind` does so for the design itself.
    """

    coefficients: np.ndarray
    covariance: np.ndarray
    design_covariance: np.ndarray  # what `covariance` would be with no weights and no gaps
    variance: np.ndarray
    df: np.ndarray
    average: np.ndarray
    deficient: np.ndarray
    blind: np.ndarray
    design_blind: np.ndarray

    def can_estimate(self, contrasts: np.ndarray) -> bool:
        """Whether a gene with no missing values has an estimate for every row of `contrasts`."""
        return bool(np.trace(contrasts @ self.design_blind @ contrasts.T) < 1e-8)

    def estimate(self, contrasts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Estimate the rows of `contrasts` (NaN where impossible) and their unscaled covariance."""
        estimates = self.coefficients @ contrasts.T
        if not self.can_estimate(contrasts):
            return estimates * np.nan, np.eye(len(contrasts))[None]
        covariance = sandwich(contrasts, self.covariance)
        if self.deficient.size:
            unseen = np.einsum("gii->g", sandwich(contrasts, self.blind))
            lost = self.deficient[unseen > 1e-8 * np.sum(contrasts**2)]
            estimates[lost] = np.nan
            covariance[lost] = np.eye(len(contrasts))
        return estimates, covariance


def sandwich(rows: np.ndarray, matrices: np.ndarray) -> np.ndarray:
    """Compute rows @ matrix @ rows.T for a stack of symmetric matrices, in two large products."""
    half = np.tensordot(matrices, rows, axes=(2, 1))
    return np.tensordot(half, rows, axes=(1, 1))


def indicators(codes: np.ndarray) -> np.ndarray:
    """One 0/1 column for each integer code from zero up."""
    return (codes[:, None] == np.arange(codes.max() + 1)).astype(float)


def column_space(design: np.ndarray, tolerance: float = RANK_TOLERANCE) -> np.ndarray:
    """An orthonormal basis of what the columns of `design`, of size about one, can express."""
    vectors, sizes, _ = np.linalg.svd(design, full_matrices=False)
    return vectors[:, sizes > tolerance * max(1.0, sizes.max(initial=0))]


def centred(values: np.ndarray) -> np.ndarray:
    """Subtract each gene's mean, and put zero in its gaps."""
    gaps = np.isnan(values)
    if not gaps.any():
        return values - values.mean(axis=1, keepdims=True)
    known = np.where(gaps, 0, values)
    known -= (known.sum(axis=1) / np.maximum((~gaps).sum(axis=1), 1))[:, None]
    known[gaps] = 0
    return known


def residuals_in_blocks(values: np.ndarray, space: np.ndarray) -> Iterator[np.ndarray]:
    """Yield residuals from an orthonormal `space`, a few genes at a time, with zero in gaps."""
    for rows in gene_blocks(values, "Residuals", size=100_000):
        block = values[rows]
        gaps = np.isnan(block)
        if gaps.any():
            block = np.where(gaps, 0, block)
            block += gaps * (block.sum(axis=1) / np.maximum((~gaps).sum(axis=1), 1))[:, None]
            for _ in range(3):
                np.copyto(block, block @ space @ space.T, where=gaps)
        yield block - block @ space @ space.T


def fit_linear_model(
    values: np.ndarray,
    design: np.ndarray,
    weights: np.ndarray | None = None,
    *,
    sample_weights: np.ndarray | None = None,
    reported: int | None = None,
    blocked: Blocks | None = None,
) -> LinearFit:
    """Fit `design` (samples by coefficients) to each row of `values` (genes by samples).

    Parameters
    ----------
    values
        NaN marks a missing value; each gene is fitted to the samples that it has.
    design
        Its columns need not be independent: contrasts that it cannot estimate come out as NaN.
    weights, sample_weights
        Inverse variances, for each sample or for each value. The two multiply.
    reported
        Keep only this many leading coefficients. The rest are nuisance, and cost no memory.
    blocked
        Absorb the blocks' fixed effects, or fit by generalised least squares.
    """
    genes, samples = values.shape
    kept = design.shape[1] if reported is None else reported
    smallest = RANK_TOLERANCE * np.linalg.norm(design)
    if blocked is not None and blocked.correlation is None:
        design = blocked.whiten(design.T, np.ones((1, samples))).T
    basis, sizes, directions = np.linalg.svd(design, full_matrices=False)
    rank = int(np.sum(sizes > smallest))
    basis = basis[:, :rank]
    to_coefficients = (directions[:rank].T / sizes[:rank])[:kept]
    design_blind = (np.eye(design.shape[1]) - directions[:rank].T @ directions[:rank])[:kept, :kept]

    per_value = weights is not None and weights.ndim == 2
    root = np.ones((1, samples))
    for factor in (sample_weights, None if per_value else weights):
        root = root if factor is None else root * np.sqrt(factor)
    shared = _whiten(basis.T, root, blocked).T
    shared_inverse = np.linalg.inv(shared.T @ shared)
    solver = shared @ shared_inverse
    shared_covariance = to_coefficients @ shared_inverse @ to_coefficients.T

    average = values.mean(axis=1)
    individual = np.isnan(average) | per_value
    coefficients = np.empty((genes, kept))
    squares = np.empty(genes)
    df = np.full(genes, float(samples - rank)) - (blocked.df(root) if blocked else 0)
    covariance = shared_covariance[None]
    if individual.any():
        covariance = np.repeat(covariance, genes, axis=0)

    if not individual.all():
        for rows in blocks(genes, samples, "Fitting", size=100_000):
            block = _whiten(values[rows], root, blocked)
            solution = block @ solver
            residuals = solution @ shared.T
            residuals -= block
            coefficients[rows] = solution @ to_coefficients.T
            squares[rows] = np.einsum("gs,gs->g", residuals, residuals)

    deficient, blind = [np.empty(0, int)], [np.empty((0, kept, kept))]
    chosen = np.flatnonzero(individual)
    solve = _GeneSolver(basis, blocked)
    for rows in blocks(
        chosen.size, samples * (rank if blocked else 1) + rank**2, "Fitting gene by gene"
    ):
        index = chosen[rows]
        block = values[index]
        seen = ~np.isnan(block)
        block[~seen] = 0
        with np.errstate(invalid="ignore"):
            average[index] = block.sum(axis=1) / seen.sum(axis=1)
        weight = seen * root**2 * (weights[index] if weights is not None and per_value else 1)
        solution, inverse, squares[index], singular, null = solve(block, weight)
        coefficients[index] = solution @ to_coefficients.T
        covariance[index] = sandwich(to_coefficients, inverse)
        df[index] = np.count_nonzero(weight, axis=1) - rank - (blocked.df(weight) if blocked else 0)
        df[index[singular]] += np.rint(np.einsum("gii->g", null))
        deficient.append(index[singular])
        blind.append(sandwich(to_coefficients, null) * samples)

    with np.errstate(invalid="ignore", divide="ignore"):
        variance = np.where(df > 0, squares / df, np.nan)
    return LinearFit(
        coefficients,
        covariance,
        shared_covariance,
        variance,
        df,
        average,
        np.concatenate(deficient),
        np.concatenate(blind),
        design_blind,
    )


def _whiten(values: np.ndarray, root: np.ndarray, blocked: Blocks | None) -> np.ndarray:
    return values * root if blocked is None else blocked.whiten(values * root, root)


class _GeneSolver:
    """Normal equations for genes that each have their own weights, on an orthonormal basis."""

    def __init__(self, basis: np.ndarray, blocked: Blocks | None) -> None:
        self.basis = basis
        self.blocked = blocked

    @cached_property
    def products(self) -> np.ndarray:
        return (self.basis[:, :, None] * self.basis[:, None, :]).reshape(len(self.basis), -1)

    def __call__(self, values: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return solutions, inverses, residual sums, and the singular genes' null projections."""
        rank = self.basis.shape[1]
        if self.blocked is None:
            gram = (weight @ self.products).reshape(-1, rank, rank)
            moments = (weight * values) @ self.basis
        else:
            columns = np.stack([self._white(column, weight) for column in self.basis.T], axis=1)
            gram = columns @ columns.transpose(0, 2, 1)
            moments = np.einsum("gcs,gs->gc", columns, self._white(values, weight))
        size = np.maximum(np.einsum("gii->g", gram) / rank, 1e-30)[:, None, None]
        inverse = np.linalg.inv(gram + 1e-13 * size * np.eye(rank))
        singular = np.abs(np.einsum("gii->gi", inverse * size)).max(axis=1) > 1 / RANK_TOLERANCE
        scales, axes = np.linalg.eigh(gram[singular])
        lost = scales < RANK_TOLERANCE * size[singular, 0]
        transposed = axes.transpose(0, 2, 1)
        inverse[singular] = axes / np.where(lost, np.inf, scales)[:, None, :] @ transposed
        solution = np.einsum("gij,gj->gi", inverse, moments)
        residuals = values - solution @ self.basis.T
        if self.blocked is None:
            squares = np.einsum("gs,gs,gs->g", residuals, residuals, weight)
        else:
            squares = np.sum(self._white(residuals, weight) ** 2, axis=1)
        return solution, inverse, squares, singular, axes * lost[:, None, :] @ transposed

    def _white(self, values: np.ndarray, weight: np.ndarray) -> np.ndarray:
        return _whiten(values, np.sqrt(weight), self.blocked)
