"""A study is never ordered as untimed while something in it looks like a time."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml

from circaflow import InputError, analyze
from circaflow.study import tidy_sheet
from circaflow.study.sheet_times import time_question

HOURS = np.repeat(np.arange(0, 24, 4), 2)
POINTS = [f"T{hour // 4 + 1}" for hour in HOURS]
NAMES = [f"s{number}" for number in range(12)]


def times(names=NAMES, sheet=None, **settings):
    values = pd.DataFrame(np.random.default_rng(0).normal(8, 1, (5, 12)), list("abcde"), names)
    samples = None if sheet is None else pd.DataFrame(sheet, names)
    return list(analyze(values, samples, **settings).samples["time"])


@pytest.mark.parametrize(
    ("names", "sheet"),
    [
        ([f"T{hour}" for hour in range(12)], None),
        (list(map(str, range(12))), None),
        (NAMES, {"time": [f"T{hour}" for hour in range(12)]}),
        (NAMES, {"Time point": range(12)}),
        (NAMES, {"time": "", "hours awake": range(12)}),
        (NAMES, {"harvest": [f"{hour} h" for hour in range(12)]}),
    ],
)
def test_the_line_that_is_asked_for_settles_a_guess(names, sheet):
    with pytest.raises(InputError, match="may or may not be") as stop:
        times(names, sheet)
    line = re.search("`(columns: .*?)`", str(stop.value))[1]
    assert times(names, sheet, **yaml.safe_load(line)) == list(range(12))


def test_numbered_time_points_are_given_their_hours():
    hours = {point: f"ZT{hour}" for point, hour in zip(POINTS, HOURS, strict=True)}
    assert times(POINTS, rename={"time_point": hours}) == list(HOURS)


@pytest.mark.parametrize(
    "sheet",
    [
        {"Timepoint": HOURS},
        {"Time (min)": HOURS * 60},
        {"time": [f"T{hour}" for hour in HOURS]},
        {"time": "", "sampled": [f"CT{hour}" for hour in HOURS], "light": "LD12"},
        {"title": [f"liver, {hour} h, mouse {n}" for n, hour in enumerate(HOURS)]},
    ],
)
def test_times_that_are_no_guess(sheet):
    assert list(tidy_sheet(pd.DataFrame(sheet, NAMES).astype(str), {})["time"]) == list(HOURS)


def test_a_partly_timed_sheet_is_not_ordered_unasked():
    sheet = {"time": [hour if number % 2 else "" for number, hour in enumerate(HOURS)]}
    with pytest.raises(InputError, match="only 6 of 12 samples have a time"):
        times(sheet=sheet)
    assert np.isnan(times(sheet=sheet, analyses=["rhythm"])).sum() == 6
    with pytest.raises(InputError, match="Ordering needs"):
        times(sheet=sheet, analyses=["ordering"])


def test_times_inside_another_column_are_pointed_out():
    with pytest.raises(InputError, match="'source' has 'liver at ZT0'"):
        times(sheet={"source": [f"liver at ZT{hour}" for hour in HOURS]})


def test_a_cohort_with_nothing_like_a_time_is_untimed():
    sheet = {"age": range(40, 64, 2), "stage": POINTS, "dose": HOURS, "sex": list("FM" * 6)}
    assert time_question(tidy_sheet(pd.DataFrame(sheet, NAMES).astype(str), {})) is None
