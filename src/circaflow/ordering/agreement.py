"""How well inferred phases agree with recorded times (Anafi et al. 2017)."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from circaflow.ordering.circle import HOURS_PER_RADIAN, Array
from circaflow.progress import blocks, progress
from circaflow.stats import circular
from circaflow.stats.circular_correlation import circular_correlation, circular_rank_correlation

FEWEST_TIMES = 6
_DRAWS = 500


def _best_turn(phase: Array, time: Array) -> tuple[Array, Array]:
    """Along the last axis, the direction and offset that maximise the errors' mean cosine."""
    inferred, recorded = (
        np.exp(1j * phase / HOURS_PER_RADIAN),
        np.exp(-1j * time / HOURS_PER_RADIAN),
    )
    forward = (inferred * recorded).mean(axis=-1, keepdims=True)
    backward = (inferred.conj() * recorded).mean(axis=-1, keepdims=True)
    is_reversed = np.abs(backward) > np.abs(forward) + 1e-12
    offset = np.angle(np.where(is_reversed, backward, forward)) * HOURS_PER_RADIAN
    return np.where(is_reversed, -1.0, 1.0), offset


def alignment(phase: ArrayLike, time: ArrayLike) -> tuple[int, float]:
    """Return the direction (1 or -1) and offset with ``direction * phase - offset`` near `time`.

    >>> direction, offset = alignment([3, 9, 14], [1, 7, 12])
    >>> direction, round(offset, 6)
    (1, 2.0)
    """
    direction, offset = _best_turn(np.asarray(phase, float), np.asarray(time, float))
    return int(direction.item()), offset.item()


def aligned(phase: ArrayLike, time: ArrayLike) -> Array:
    """Turn and, if that fits better, mirror phases onto the recorded times."""
    phase = np.asarray(phase, float)
    direction, offset = _best_turn(phase, np.asarray(time, float))
    return circular.wrap(direction * phase - offset)


def median_error(phase: ArrayLike, time: ArrayLike) -> Array:
    """The median absolute error in hours after alignment, along the last axis."""
    return np.median(np.abs(circular.difference(aligned(phase, time), time)), axis=-1)


def accuracy(phase: ArrayLike, time: ArrayLike, seed: int = 1) -> dict[str, Any]:
    """Compare phases with recorded times, both in hours.

    Returns
    -------
    The `median_error` after alignment with a 95% bootstrap interval, the `chance_error` of the
    same phases dealt out at random, the circular correlations, the `offset` of the phases from
    the times, and whether the phases run backwards (`reversed`).
    """
    phase, time = np.asarray(phase, float), np.asarray(time, float)
    canonical = np.lexsort([phase, time])
    phase, time = phase[canonical], time[canonical]
    rng = np.random.default_rng(seed)
    resampled, shuffled = [], []
    for draws in blocks(_DRAWS, len(time), "Resampling"):
        shape = (draws.stop - draws.start, len(time))
        picks = rng.integers(len(time), size=shape)
        resampled.append(median_error(phase[picks], time[picks]))
        shuffled.append(median_error(rng.permuted(np.broadcast_to(phase, shape), axis=1), time))
    low, high = np.quantile(np.concatenate(resampled), [0.025, 0.975])
    direction, offset = alignment(phase, time)
    return {
        "timed_samples": len(time),
        "median_error": float(median_error(phase, time)),
        "median_error_low": float(low),
        "median_error_high": float(high),
        "chance_error": float(np.concatenate(shuffled).mean()),
        "circular_correlation": circular_correlation(direction * phase, time),
        "circular_rank_correlation": circular_rank_correlation(direction * phase, time),
        "offset": offset,
        "reversed": direction < 0,
    }


def accuracy_by_size(
    expression: pd.DataFrame,
    time: pd.Series,
    method: Callable[[pd.DataFrame], pd.Series],
    sizes: Iterable[int] = (12, 24, 48, 96, 192, 384),
    repeats: int = 10,
    seed: int = 1,
) -> pd.DataFrame:
    """Order random subsets of the timed samples with `method`, and tabulate the median errors."""
    known = time.dropna().sort_index()
    draws = [(size, repeat) for size in sizes if size < len(known) for repeat in range(repeats)]
    rows = []
    for size, repeat in progress([*draws, (len(known), 0)], "Ordering subsets"):
        rng = np.random.default_rng([seed, size, repeat])
        subset = known.sample(size, random_state=rng)
        phase = method(expression[subset.index]).to_numpy()
        errors = median_error([phase, rng.permutation(phase)], subset.to_numpy())
        rows.append((size, repeat + 1, *errors))
    return pd.DataFrame(rows, columns=["samples", "repeat", "median_error", "chance_error"])
