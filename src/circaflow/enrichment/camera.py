"""CAMERA: whether a set's genes change more than the others (Wu and Smyth 2012)."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from circaflow.enrichment.noise import Noise, measure_noise
from circaflow.enrichment.sets import GeneSets
from circaflow.errors import InputError
from circaflow.stats.empirical_bayes import moderate
from circaflow.stats.linear_model import column_space, fit_linear_model
from circaflow.study.inputs import read_input

PRESET_CORRELATION = 0.01  # limma's default


def normal_scores(t: np.ndarray, df: np.ndarray) -> np.ndarray:
    """Turn t statistics into normal ones, by the series of Hill (1970) that limma uses.

    >>> normal_scores(np.array([-2.228139]), np.array([10])).round(4)
    array([-1.96])
    """
    half_less = np.minimum(df, 1e9) - 0.5
    scale = 48 * half_less**2
    square = half_less * np.log1p(t**2 / (half_less + 0.5))
    rest = np.polyval([0.4, 3.3, 24, 85.5], square) / (0.8 * square**2 + 100 + scale)
    return np.sign(t) * np.sqrt(square) * (1 + (square + 3 - rest) / scale)


def camera_preranked(
    statistic: pd.Series, sets: GeneSets, correlation: float | Noise = PRESET_CORRELATION
) -> pd.DataFrame:
    """Compare each set's mean statistic with the other genes', as limma's ``cameraPR`` does.

    Parameters
    ----------
    statistic
        A signed number for each gene. Genes without one are left out.
    correlation
        The mean correlation of a set's statistics, or the noise to estimate each set's own from.

    Returns
    -------
    DataFrame
        By set: `genes`, `direction`, `statistic` (t), `correlation`, `p` and `q`.
    """
    statistic = statistic[np.isfinite(statistic)]
    sets = sets.among(statistic.index)
    total, size = len(statistic), sets.sizes
    df = max(total - 2, 1)
    if isinstance(correlation, Noise):
        inflation = correlation.inflation(sets)
        df = min(df, correlation.df)
    else:
        inflation = 1 + (size - 1) * correlation

    centred = (statistic - statistic.mean()).to_numpy()
    difference = sets.members @ centred * (1 / size + 1 / (total - size))
    within = np.sum(centred**2) - difference**2 * size * (total - size) / total
    variance = np.maximum(within, 1e-300) / max(total - 2, 1)
    t = difference / np.sqrt(variance * (np.maximum(inflation, 1) / size + 1 / (total - size)))
    return sets.results(
        direction=np.where(t < 0, "down", "up"),
        statistic=t,
        correlation=(inflation - 1) / np.maximum(size - 1, 1),
        p=2 * special.stdtr(df, -np.abs(t)),
    )


def camera(
    expression: Any,
    design: ArrayLike,
    contrast: ArrayLike,
    sets: GeneSets,
    correlation: float | None = None,
    trend: bool = True,
) -> pd.DataFrame:
    """Test sets for differential expression in a linear model (Wu and Smyth 2012).

    Parameters
    ----------
    expression
        Log2 values: a DataFrame of genes by samples, or an AnnData.
    design, contrast
        Samples by coefficients, and a weight for each coefficient.
    correlation
        By default each set's own is estimated. limma's default is 0.01 for all, which ranks sets
        well, but calls too many of those whose genes are regulated together.
    trend
        Let the prior variance depend on average expression.
    """
    frame = read_input(expression).expression
    values, matrix = frame.to_numpy(), np.asarray(design, float)
    weights = np.atleast_2d(np.asarray(contrast, float))
    if matrix.shape != (values.shape[1], weights.size):
        raise InputError("`design` needs a row a sample, and `contrast` a weight for each column.")
    fit = fit_linear_model(values, matrix)
    if not (fit.can_estimate(weights) and weights.any() and fit.df.max() > 0):
        raise InputError("This design cannot test the contrast. Drop confounded columns.")
    moderated = moderate(fit, trend=trend)
    scores = pd.Series(normal_scores(moderated.test(weights).t, moderated.df), frame.index)
    if correlation is not None:
        return camera_preranked(scores, sets, correlation)
    return camera_preranked(scores, sets, measure_noise(values, column_space(matrix), frame.index))
