"""Finding a study's trends, noisy samples and hidden factors, and what inflation they leave."""

from dataclasses import replace

import numpy as np

from circaflow.rhythm.adjustment import Adjustment
from circaflow.rhythm.control_axes import NoiseSurvey
from circaflow.rhythm.model import RhythmModel
from circaflow.rhythm.trends import find_trends
from circaflow.stats.hidden_factors import FEWEST_GENES
from circaflow.stats.linear_model import filled
from circaflow.stats.normalization import by_level

_ENOUGH_GENES = 3000
_NOISY = 2.5  # times the variance of its group's median sample
_FEWEST_DF_FOR_WEIGHTS = 6


def find_adjustment(values: np.ndarray, model: RhythmModel, floored: np.ndarray) -> Adjustment:
    """Survey log2 `values`, genes by samples. `floored` marks those that could go no lower."""
    adjustment = Adjustment.none(len(model.time))
    if not model.settings.choices.safeguards or model.curve_stratum.units is not None:
        return adjustment
    values = _representative(values, floored)
    is_seen = ~np.isnan(values)
    values = filled(values, model.curve_stratum.space)
    if not model.is_inferred:
        adjustment = replace(adjustment, trends=find_trends(values, model))
    model = replace(model, adjustment=adjustment)
    model = replace(model, adjustment=replace(adjustment, weights=_weights(values, is_seen, model)))
    return NoiseSurvey(values, model).adjustment()


def _representative(values: np.ndarray, floored: np.ndarray) -> np.ndarray:
    """Some of the best-measured genes, from all levels of expression."""
    flaws = np.count_nonzero(np.isnan(values) | floored, axis=1)
    order = by_level(values)
    order = order[flaws[order] <= np.median(flaws)]
    return values[order[np.unique(np.linspace(0, len(order) - 1, _ENOUGH_GENES).astype(int))]]


def _weights(values: np.ndarray, is_seen: np.ndarray, model: RhythmModel) -> np.ndarray:
    """Weigh down the samples whose residuals are large in most genes (Ritchie et al. 2006)."""
    stratum, weights = model.curve_stratum, np.ones(len(model.time))
    if len(values) < FEWEST_GENES or stratum.df < _FEWEST_DF_FOR_WEIGHTS:
        return weights
    codes = np.zeros(len(weights)) if model.conditions.codes is None else model.conditions.codes
    for _ in range(4):
        space = np.linalg.qr(stratum.space * np.sqrt(weights)[:, None])[0]
        scaled = values * np.sqrt(weights)
        squares = np.square(scaled - scaled @ space @ space.T)
        squares /= np.maximum(squares.sum(axis=1, keepdims=True), 1e-300)
        free = (1 - np.sum(space**2, axis=1)) * is_seen.sum(axis=0)
        variance = np.where(free > 1, squares.sum(axis=0) / np.maximum(free, 1), 0) / weights
        for code in np.unique(codes):
            variance[codes == code] /= np.median(variance[codes == code]) or np.inf
        weights = 1 / np.where(variance > _NOISY, variance, 1)
        if weights.min() == 1:
            break
    return weights
