"""False calls on shuffled condition labels (Singer and Hughey 2019)."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from circaflow.progress import progress
from circaflow.rhythm.dodr.comparison import METHODS, Q_CUTOFFS
from circaflow.rhythm.dodr.design import group_pairs
from circaflow.rhythm.dodr.shuffling import exchangeable_series, shuffled
from circaflow.rhythm.dodr.statistics import compare_rhythms
from circaflow.rhythm.fitting import model_values
from circaflow.rhythm.model import RhythmModel
from circaflow.rhythm.model_fit import ModelFit
from circaflow.rhythm.status import OK
from circaflow.stats.multiple_testing import benjamini_hochberg
from circaflow.study.conditions import Contrast


def permutation_counts(
    expression: pd.DataFrame,
    model: RhythmModel,
    is_compared: np.ndarray,
    numbers: Iterable[int],
    counts: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Count each method's calls among the genes in `is_compared`, at each cutoff and shuffle.

    A shuffle depends on the model's seed and on its own number, not on the others in `numbers`.
    """
    values = expression.loc[is_compared, model.samples].to_numpy()
    pairs = [(pair, exchangeable_series(model, pair)) for pair in group_pairs(model)]
    rows = []
    for number in progress(list(numbers), "Permutations"):
        for pair, pools in pairs:
            null = shuffled(model, pools, np.random.default_rng([model.settings.seed, number]))
            dodr = compare_rhythms(values, null, pair)["p"].to_numpy()
            limorhyde = _limorhyde_p(expression, null, pair, counts)[is_compared]
            limorhyde[np.isnan(dodr)] = np.nan
            calls = [benjamini_hochberg(p)[:, None] <= Q_CUTOFFS for p in (limorhyde, dodr)]
            found = zip(Q_CUTOFFS, *np.sum(calls, axis=1), strict=True)
            rows += [(pair.name, number, *row) for row in found]
    return pd.DataFrame(rows, columns=["contrast", "permutation", "cutoff", *METHODS])


def _limorhyde_p(
    expression: pd.DataFrame, model: RhythmModel, contrast: Contrast, counts: pd.DataFrame | None
) -> np.ndarray:
    values, weights, status = model_values(expression, model, counts)
    p = np.full(len(status), np.nan)
    rows = model.curve_rows(contrast.rows)
    p[status == OK] = ModelFit(values, model, weights).test(rows, is_difference=True)[1]
    return p


def permutation_summary(counts: pd.DataFrame, agreement: pd.DataFrame) -> pd.DataFrame:
    """Put the mean and median calls on shuffled labels beside the calls on the true ones."""
    keys, methods = ["contrast", "cutoff"], list(METHODS)
    groups = counts.groupby(keys)[methods]
    parts = [
        groups.size().rename("permutations"),
        groups.mean().add_prefix("permuted_"),
        groups.median().add_prefix("median_permuted_"),
    ]
    return agreement[[*keys, "genes", *methods]].join(pd.concat(parts, axis=1), on=keys)
