"""Sets among a list of chosen genes, and at the ends of a ranking."""

import numpy as np
import pandas as pd
from scipy import special

from circaflow.enrichment.noise import Noise
from circaflow.enrichment.sets import GeneSets

_POOL = 2_000_000  # shuffled positions, from which the random sets of every size are cut
_FEWEST_DRAWS = 1000
_ENOUGH_EXTREMES = 20


def over_representation(
    is_chosen: pd.Series, sets: GeneSets, noise: Noise | None = None
) -> pd.DataFrame:
    """Test whether each set holds more chosen genes than by chance, with Fisher's exact test.

    `is_chosen` marks every gene that could have been chosen. By set, the result has `genes`,
    their `overlap` with the chosen, `statistic` (the fold enrichment), `p` and `q`.
    Without their `noise`, genes are taken to be independent.
    """
    sets = sets.among(is_chosen.index)
    total, chosen, size = len(is_chosen), int(is_chosen.sum()), sets.sizes
    overlap = (sets.members @ is_chosen.to_numpy(float)).astype(int)
    p = np.empty(len(size))
    for rows, members in sets.by_size():
        drawn = members.shape[1]
        hits = np.arange(drawn + 1)
        ways = _log_choose(chosen, hits) + _log_choose(total - chosen, drawn - hits)
        chances = np.exp(ways - _log_choose(total, drawn))
        p[rows] = np.minimum(np.cumsum(chances[::-1])[::-1][overlap[rows]], 1)
    enrichment = overlap / size * total / max(chosen, 1)
    p = p if noise is None else noise.allow_for(p, sets)
    return sets.results(statistic=enrichment, overlap=overlap, p=p)


def _log_choose(total: int, part: np.ndarray | int) -> np.ndarray:
    return (
        special.gammaln(total + 1) - special.gammaln(part + 1) - special.gammaln(total - part + 1)
    )


def ranked_enrichment(
    statistic: pd.Series, sets: GeneSets, noise: Noise | None = None, seed: int = 1
) -> pd.DataFrame:
    """Test whether each set gathers at an end of a ranking: pre-ranked GSEA (Subramanian 2005).

    By set, the result has `genes`, `direction`, `statistic` (the enrichment score, with weights
    of the first power), `q`, and `p` among random sets of that size and direction.
    Without their `noise`, genes are taken to be independent.
    """
    ranking = (
        statistic[np.isfinite(statistic)].sort_index().sort_values(ascending=False, kind="stable")
    )
    sets = sets.among(ranking.index)
    weights = np.maximum(np.abs(ranking.to_numpy()), 1e-100)
    score, p = np.empty((2, len(sets.sizes)))
    if len(p):
        positions = np.arange(len(weights), dtype=np.int32)
        pool = np.tile(positions, (max(_POOL // len(weights), _FEWEST_DRAWS), 1))
        np.random.default_rng(seed).permuted(pool, axis=1, out=pool)
    for rows, members in sets.by_size():
        score[rows] = enrichment_scores(members, weights)
        p[rows] = _p_values(score[rows], members.shape[1], pool, weights)
    p = p if noise is None else noise.allow_for(p, sets)
    return sets.results(direction=np.where(score < 0, "down", "up"), statistic=score, p=p)


def enrichment_scores(members: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """How far from zero a walk down the ranking gets, for each row of ascending positions."""
    size = members.shape[1]
    own = weights[members]
    own /= own.sum(axis=1, keepdims=True)
    after = np.cumsum(own, axis=1) - (members - np.arange(size)) / (len(weights) - size)
    highest, lowest = after.max(axis=1), (after - own).min(axis=1)
    return np.where(highest >= -lowest, highest, lowest)


def _p_values(score: np.ndarray, size: int, pool: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Cut shuffled rankings into random sets, ten times as many while a set is still extreme."""
    per_row = len(weights) // size
    p, undecided, draws = np.ones(len(score)), np.ones(len(score), bool), _FEWEST_DRAWS
    while undecided.any():
        rows = -(-draws // per_row)
        random_sets = pool[:rows, : per_row * size].reshape(-1, size)
        null = enrichment_scores(np.sort(random_sets), weights)
        beyond = np.array([np.sum(null <= s if s < 0 else null >= s) for s in score[undecided]])
        alike = np.where(score[undecided] < 0, np.sum(null < 0), np.sum(null >= 0))
        p[undecided] = (beyond + 1) / (alike + 1)
        undecided[undecided] = (beyond < _ENOUGH_EXTREMES) & (rows < len(pool))
        draws *= 10
    return p
