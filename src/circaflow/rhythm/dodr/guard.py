"""Calibrated DODR takes the default model's safeguards, as a discount on its own statistic."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from circaflow.rhythm.readings import Readings
from circaflow.rhythm.status import BARELY_DETECTED, OK, TOO_FEW_VALUES
from circaflow.stats.counts import MIN_COUNT
from circaflow.stats.empirical_bayes import moderate
from circaflow.study.conditions import Contrast


@dataclass(frozen=True)
class Guard:
    """For each gene of a matrix, what the safeguards make of a change between two groups."""

    share: np.ndarray
    """Of a plain F statistic, how much is left."""
    least_p: np.ndarray
    """Near a floor, ranks show a change where there is none, and only the model can tell."""
    status: np.ndarray

    def __getitem__(self, genes: np.ndarray) -> "Guard":
        return Guard(self.share[genes], self.least_p[genes], self.status[genes])

    def discounted(self, f: np.ndarray, df: np.ndarray) -> np.ndarray:
        return np.minimum(f * self.share, _f_of(self.least_p, 2, df))


def guard_of(readings: Readings, contrast: Contrast) -> Guard | None:
    """DODR does not remove hidden factors, so neither does the model that it is held to."""
    if not readings.model.settings.choices.safeguards:
        return None
    readings = replace(readings, model=readings.model.without_factors)
    model = readings.model
    rows = model.curve_rows(contrast.rows)
    guarded = readings.comparable.estimate(rows, is_difference=True).p
    stratum = model.stratum(rows) or model.curve_stratum
    plain = moderate(readings.fit.in_stratum(stratum).linear, readings.fit.has_trend)
    f = plain.test(rows[:, : stratum.reported]).f
    near_floor = readings.floored if readings.counts is None else readings.counts < MIN_COUNT
    is_low = near_floor.any(axis=1)

    tested = readings.status == OK
    share, least_p = np.ones(len(tested)), np.zeros(len(tested))
    share[tested] = np.fmin(_f_of(guarded, len(rows), plain.df) / np.maximum(f, 1e-300), 1)
    least_p[tested] = np.where(is_low, np.nan_to_num(guarded), 0)
    status = np.full(len(tested), OK, object)
    status[tested] = np.where(
        np.isnan(guarded), np.where(is_low, BARELY_DETECTED, TOO_FEW_VALUES), OK
    )
    return Guard(share, least_p, status)


def _f_of(p: np.ndarray, terms: int, df: np.ndarray) -> np.ndarray:
    """The F statistic that has this p-value."""
    df, p = np.minimum(df, 1e9), np.maximum(p, 1e-300)
    with np.errstate(divide="ignore", over="ignore"):
        if terms == 2:
            return df / 2 * np.expm1(-2 / df * np.log(p))
        return 1 / special.fdtri(df, terms, p)
