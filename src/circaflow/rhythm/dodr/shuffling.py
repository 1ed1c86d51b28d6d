"""Dealing out condition labels anew, within each time point and with subjects kept whole."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from circaflow.errors import InputError
from circaflow.rhythm.model import RhythmModel
from circaflow.stats import circular
from circaflow.study.conditions import Contrast

Series = list[int]  # the samples of one subject in one condition, which keep a common label


def exchangeable_series(model: RhythmModel, contrast: Contrast) -> list[list[Series]]:
    """Sort the two groups' samples into pools, within which labels may change places.

    A pool has one set of times and one level of each categorical covariate. A subject who was
    in both conditions is a pool alone.
    """
    codes = np.asarray(model.conditions.codes)
    time = model.time.round(4)
    if not model.settings.drift:
        time = circular.wrap(time, model.settings.period).round(4)
    columns = [column for block in model.covariates.values() for column in block.T]
    strata = np.column_stack([time, *(c for c in columns if len(np.unique(c)) <= 2)])
    subjects = np.arange(len(codes)) if model.subjects is None else model.subjects

    series = defaultdict(list)
    # Going by name gives the same shuffles whatever the order of the sheet.
    for sample in model.samples.astype(str).argsort():
        if contrast.rows[0, codes[sample]]:
            series[subjects[sample], codes[sample]].append(sample)
    conditions_of = np.bincount([subject for subject, _ in series])
    pools = defaultdict(list)
    for (subject, _), samples in series.items():
        profile = tuple(sorted(map(tuple, strata[samples])))
        pools[profile if conditions_of[subject] == 1 else subject].append(samples)
    mixed = [pool for pool in pools.values() if len({codes[part[0]] for part in pool}) > 1]
    if not mixed:
        raise InputError(
            f"The labels of {contrast.name} cannot be shuffled: no two samples or subjects of "
            "different conditions share their times and categorical covariates. "
            "Remove `permutation` from `analyses`."
        )
    return mixed


def shuffled(
    model: RhythmModel, pools: list[list[Series]], rng: np.random.Generator
) -> RhythmModel:
    """The same model, with condition labels dealt out anew within each pool."""
    donor = np.arange(len(model.samples))
    for pool in pools:
        for samples, other in zip(pool, rng.permutation(len(pool)), strict=True):
            donor[samples] = pool[other][0]
    conditions = model.conditions
    codes, columns = np.asarray(conditions.codes)[donor], conditions.columns[donor]
    return replace(model, conditions=replace(conditions, codes=codes, columns=columns))
