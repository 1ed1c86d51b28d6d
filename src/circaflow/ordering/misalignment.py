"""Predicted times against recorded ones, with nothing turned to make them agree."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from circaflow.ordering.circle import HOURS_PER_RADIAN
from circaflow.progress import blocks
from circaflow.stats import circular
from circaflow.study.times import parse_times
from circaflow.tables import find_column

_DRAWS = 500
_GROUP_COLUMNS = ["group", "samples", "misalignment", "misalignment_low", "misalignment_high", "p"]


def recorded_times(samples: pd.DataFrame) -> pd.Series:
    """Each sample's hours, or NaN."""
    column = find_column(map(str, samples.columns), "time")
    return parse_times(samples[column]) if column else pd.Series(np.nan, samples.index)


def with_misalignment(predicted: pd.DataFrame, recorded: pd.Series) -> pd.DataFrame:
    """Add how far each sample's clock is ahead of its recorded time, with its 90% interval."""
    if recorded.isna().all():
        return predicted
    time = predicted["time"]
    ahead = circular.difference(time, recorded)
    return predicted.assign(
        recorded_time=circular.wrap(recorded),
        misalignment=ahead,
        misalignment_low=ahead - circular.wrap(time - predicted["time_low"]),
        misalignment_high=ahead + circular.wrap(predicted["time_high"] - time),
    )


def unaligned_accuracy(predicted: ArrayLike, recorded: ArrayLike, seed: int) -> dict[str, Any]:
    """The median error and its 95% interval, and the error and p-value of guessing."""
    time, truth = np.asarray(predicted, float), np.asarray(recorded, float)
    canonical = np.lexsort([time, truth])
    time, truth, rng = time[canonical], truth[canonical], np.random.default_rng(seed)
    errors = np.abs(circular.difference(time, truth))
    resampled, guessed, better = [], [], 0
    for draws in blocks(_DRAWS, len(time), "Resampling"):
        shape = (draws.stop - draws.start, len(time))
        resampled.append(np.median(rng.choice(errors, shape), axis=1))
        dealt = rng.permuted(np.broadcast_to(time, shape), axis=1)
        guesses = np.abs(circular.difference(dealt, truth))
        guessed.append(np.median(guesses, axis=1))
        better += int(np.sum(guesses.mean(axis=1) <= errors.mean() + 1e-9))
    low, high = np.quantile(np.concatenate(resampled), [0.025, 0.975])
    return {
        "timed_samples": len(time),
        "median_error": float(np.median(errors)),
        "median_error_low": float(low),
        "median_error_high": float(high),
        "chance_error": float(np.concatenate(guessed).mean()),
        "p": (better + 1) / (_DRAWS + 1),
    }


def group_misalignment(
    predicted: pd.DataFrame, groups: pd.Series | None = None, subjects: ArrayLike | None = None
) -> pd.DataFrame:
    """Each group's mean misalignment, with its 95% interval and the p-value of none.

    `predicted` is from `PhaseModel.predict`. A subject's samples count once, and the error that
    all predictions share does not shrink with their number.
    """
    table = predicted.reindex(columns=["misalignment", "shared_error"]).assign(
        group="all samples" if groups is None else groups,
        subject=np.arange(len(predicted)) if subjects is None else np.asarray(subjects),
    )
    rows = []
    for name, own in table.dropna(subset="misalignment").groupby("group", sort=False):
        vectors = np.exp(1j * own["misalignment"] / HOURS_PER_RADIAN)
        units = vectors.groupby(own["subject"]).mean().to_numpy()
        mean, degrees = units.mean(), len(units) - 1
        ahead, reach, p = np.angle(mean) * HOURS_PER_RADIAN, np.nan, np.nan
        if degrees:
            # The standard error of a mean direction (Fisher 1993) grows as the errors scatter.
            across = (units / mean).imag * HOURS_PER_RADIAN
            shared = own["shared_error"].fillna(0).max()
            error = max(np.hypot(across.std(ddof=1) / np.sqrt(len(units)), shared), 1e-9)
            reach = min(stdtrit(degrees, 0.975) * error, 12)
            p = 2 * stdtr(degrees, -abs(ahead) / error)
        rows.append((name, len(own), ahead, ahead - reach, ahead + reach, p))
    return pd.DataFrame(rows, columns=_GROUP_COLUMNS).set_index("group")
