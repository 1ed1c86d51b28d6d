"""LimoRhyde's linear model of a study (Singer and Hughey 2019), and the checks on its design."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.notes import note
from circaflow.rhythm.basis import Basis, Harmonics, PeriodicSpline
from circaflow.rhythm.conditions import Conditions, read_conditions
from circaflow.rhythm.rain.published import MOST_SAMPLES
from circaflow.rhythm.rain.umbrellas import is_on_grid
from circaflow.rhythm.settings import ModelSettings, as_list
from circaflow.rhythm.strata import Stratum, subject_strata
from circaflow.stats import circular
from circaflow.stats.linear_model import column_space
from circaflow.study.sheet import sheet_column
from circaflow.study.times import parse_times
from circaflow.study.variables import centred_columns, read_variable
from circaflow.tables import find_column

_FEWEST_SPARE_DF = 3


def interactions(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each column of `first` times each column of `second`."""
    return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)


@dataclass(frozen=True)
class RhythmModel:
    """A mean and a curve for each condition, then covariates.

    In the `additive` model all conditions share one curve.
    """

    settings: ModelSettings
    samples: pd.Index
    time: np.ndarray
    basis: Basis
    conditions: Conditions
    covariates: dict[str, np.ndarray]
    rhythm_covariates: tuple[str, ...]
    subjects: np.ndarray | None
    additive: bool = False

    @property
    def mean_count(self) -> int:
        return self.conditions.columns.shape[1]

    @property
    def curve_count(self) -> int:
        return 1 if self.additive else self.mean_count

    @property
    def subjects_are_nested(self) -> bool:
        """Whether each subject is in one group only."""
        codes = self.conditions.codes
        if self.subjects is None or codes is None:
            return False
        return len(set(zip(self.subjects, codes, strict=True))) == self.subjects.max() + 1

    @cached_property
    def design(self) -> np.ndarray:
        """Samples by coefficients: means, curves, covariates, their curves, and drift."""
        waves, groups = self.basis.columns(self.time), self.conditions.columns
        parts = [groups, waves if self.additive else interactions(groups, waves)]
        parts += self.covariates.values()
        parts += [interactions(self.covariates[name], waves) for name in self.rhythm_covariates]
        if self.settings.drift:
            parts.append(groups * ((self.time - self.time.mean()) / self.settings.period)[:, None])
        return np.hstack(parts)

    @cached_property
    def strata(self) -> list[Stratum]:
        return subject_strata(self)

    def mean_rows(self, weights: np.ndarray) -> np.ndarray:
        """Turn weights on the conditions into rows that pick their mean levels."""
        weights = np.atleast_2d(weights)
        return np.hstack([weights, np.zeros((len(weights), self.curve_count * self.basis.size))])

    def curve_rows(self, weights: np.ndarray | None = None) -> np.ndarray:
        """Turn weights on the conditions into rows that pick their curves. By default, all."""
        weights = np.eye(self.curve_count) if weights is None else np.atleast_2d(weights)
        rows = np.kron(weights, np.eye(self.basis.size))
        return np.hstack([np.zeros((len(rows), self.mean_count)), rows])

    def stratum(self, rows: np.ndarray) -> Stratum | None:
        """The finest level of the design at which `rows` can be tested."""
        return next((stratum for stratum in self.strata if stratum.can_test(rows)), None)

    def rain_applies(self) -> bool:
        """RAIN needs groups of exchangeable samples, taken at evenly spaced times."""
        codes, settings = self.conditions.codes, self.settings
        if codes is None or self.covariates or self.subjects is not None or settings.drift:
            return False
        if settings.is_published and np.bincount(codes).max() > MOST_SAMPLES:
            return False
        return all(is_on_grid(self.time[codes == code], settings.period) for code in set(codes))


def build_model(samples: pd.DataFrame, settings: ModelSettings) -> RhythmModel:
    """Lay out the model for the samples that have a time, or say why it cannot be fitted."""
    time = parse_times(samples[sheet_column(samples, "time", "time")])
    if time.isna().all():
        raise InputError(
            "No sample has a time. Add a `time` column, or infer the times with "
            "`analyses: [ordering]`."
        )
    if time.isna().any():
        untimed = listing(time.index[time.isna()])
        note(f"Left out of the rhythm analysis, for want of a time: {untimed}.")
        samples, time = samples[time.notna()], time.dropna()
    hours = time.to_numpy() + _days_in_hours(samples, time, settings)
    basis: Basis = Harmonics(settings.period, settings.harmonics)
    if settings.spline_knots:
        basis = PeriodicSpline(settings.period, settings.spline_knots, hours.min())

    kinds = as_list(settings.continuous), as_list(settings.categorical)
    for setting in ("continuous", "categorical"):
        for name in as_list(getattr(settings, setting)):
            sheet_column(samples, name, setting)
    rhythm_covariates = tuple(as_list(settings.rhythm_covariates))
    covariates = {
        name: centred_columns(read_variable(samples, name, "covariates", *kinds))
        for name in (*as_list(settings.covariates), *rhythm_covariates)
    }
    subjects = None
    if settings.subject:
        names = read_variable(samples, settings.subject, "subject", (), [settings.subject])
        subjects = pd.factorize(names, sort=True)[0] if names.duplicated().any() else None
    conditions = read_conditions(samples, settings)
    model = RhythmModel(
        settings, samples.index, hours, basis, conditions, covariates, rhythm_covariates, subjects
    )
    _check_times(model)
    if not _can_answer(model):
        raise InputError(_why_not(model))
    return model if settings.is_published else _guard_against_covariate_rhythms(model)


def _days_in_hours(samples: pd.DataFrame, time: pd.Series, settings: ModelSettings) -> Any:
    """What a `day` column adds to times of day. It matters only for drift and other periods."""
    column = find_column(map(str, samples.columns), "day")
    if column is None or time.max() > 24 or (24 % settings.period == 0 and not settings.drift):
        return 0
    day = samples[column].astype(str).str.extract(r"^\D*(\d+)(?:\.0)?$")[0].astype(float)
    if day.isna().any():
        raise InputError(
            f"The column {column!r} has no day's number for {listing(day.index[day.isna()])}. "
            "Number the days, or count `time` on from the first day and drop the column."
        )
    return 24 * (day - day.min()).to_numpy()


def _check_times(model: RhythmModel) -> None:
    period, needed = model.settings.period, model.basis.size + 1
    codes = model.conditions.codes
    groups = {"": model.time}
    if codes is not None:
        groups = {name: model.time[codes == i] for i, name in enumerate(model.conditions.points)}
    times_of_day = {
        frozenset(circular.wrap(time.round(4), period).round(4)) for time in groups.values()
    }
    if len(times_of_day) > 1 and model.rain_applies() and not model.settings.is_published:
        note(
            "The conditions were sampled at different times, so a small change of rhythm cannot "
            "always be told from a sharp waveform that they share. Such changes are not called."
        )
    for name, time in groups.items():
        who = f"The {name!r} samples" if name else "The samples"
        distinct = np.unique(circular.wrap(time.round(4), period).round(4))
        if len(distinct) < needed:
            raise InputError(
                f"{who} come from only {len(distinct)} time(s) of the {period:g} h cycle "
                f"({', '.join(f'{hour:g}' for hour in distinct)} h), and the curve needs {needed}. "
                + (
                    "With fewer, a rhythm cannot be told from a plain difference between times."
                    if needed == 3
                    else "Lower `harmonics` or `spline_knots`."
                )
            )
        covered = period - np.diff(distinct, append=distinct[0] + period).max()
        if covered < period / 4:
            raise InputError(
                f"{who} cover only {covered:.3g} h of the {period:g} h cycle: too little to see a "
                "rhythm. Are the times in hours, not days or the numbers of time points?"
            )


def _questions(model: RhythmModel) -> dict[str, list[np.ndarray]]:
    contrasts = [contrast.rows for contrast in model.conditions.contrasts]
    return {
        "time": [model.curve_rows()],
        "condition": [*map(model.mean_rows, contrasts), *map(model.curve_rows, contrasts)],
    }


def _can_answer(model: RhythmModel, spare_df: int = 1) -> bool:
    strata = [model.stratum(rows) for asked in _questions(model).values() for rows in asked]
    return all(stratum is not None and stratum.df >= spare_df for stratum in strata)


def _why_not(model: RhythmModel) -> str:
    bare = replace(model, covariates={}, rhythm_covariates=(), subjects=None)
    suspects = {
        name: replace(
            bare,
            covariates={name: columns},
            rhythm_covariates=(name,) if name in model.rhythm_covariates else (),
        )
        for name, columns in model.covariates.items()
    }
    if model.subjects is not None:
        suspects[str(model.settings.subject)] = replace(bare, subjects=model.subjects)
    suspects[" and ".join(suspects)] = model
    for name, suspect in suspects.items():
        for topic, asked in _questions(suspect).items():
            if name and not all(
                any(s.can_estimate(rows) for s in suspect.strata) for rows in asked
            ):
                what = "time of day" if topic == "time" else "condition"
                is_subject = name == model.settings.subject
                return (
                    f"The {what} is confounded with {name}: each goes with the other, so their "
                    f"effects cannot be told apart. The study needs more than one {what} within "
                    f"a value of {name}. "
                    + (
                        "Use `subject_model: auto` if each subject is in one condition only."
                        if is_subject
                        else "Removing it from the covariates would credit its effect to the "
                        f"{what}."
                    )
                )
    replicates = "samples" if model.subjects is None else "samples or subjects"
    return (
        f"The model of these {len(model.samples)} samples fits them exactly, which leaves nothing "
        "to measure noise with (no residual degrees of freedom). "
        f"Add {replicates}, or use fewer covariates, harmonics or knots."
    )


def _guard_against_covariate_rhythms(model: RhythmModel) -> RhythmModel:
    """Let a covariate change the rhythm where it is uneven across conditions.

    Otherwise a rhythm that depends on diet would be credited to the genotype that ate more of it.
    """
    if not model.conditions.contrasts:
        return model
    for name in sorted(set(model.covariates) - set(model.rhythm_covariates)):
        waves = interactions(model.covariates[name], model.basis.columns(model.time))
        shared = column_space(replace(model, additive=True).design)
        unshared = column_space(model.design - shared @ (shared.T @ model.design))
        if np.sum((unshared.T @ waves) ** 2) < 1e-6 * np.sum(waves**2):
            continue
        guarded = replace(model, rhythm_covariates=(*model.rhythm_covariates, name))
        if _can_answer(guarded, _FEWEST_SPARE_DF):
            model = guarded
        else:
            note(
                f"{name!r} is uneven across conditions, but the study is too small to give it a "
                "rhythm of its own. A rhythm that depends on it can look like a differential one."
            )
    return model
