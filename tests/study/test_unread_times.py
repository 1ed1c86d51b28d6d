"""A study is never ordered as untimed while something in it looks like a time."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml

from circaflow import InputError, analyze
from circaflow.study import tidy_sheet
from circaflow.study.sheet import sheet_from_names
from circaflow.study.time_questions import time_question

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


@pytest.mark.parametrize(
    "scheme",
    ["Bmal1_ZT{t}", "time point: {t} h (1)", "3/5/2024 {t}:00", "{t:02}00", "T{t:02}00"],
)
def test_the_line_that_is_asked_for_picks_out_the_time(scheme):
    sheet = {"harvest": named(scheme)}
    with pytest.raises(InputError, match="'harvest' has") as stop:
        times(sheet=sheet)
    line = re.search("`(columns: .*?)`", str(stop.value))[1]
    assert times(sheet=sheet, **yaml.safe_load(line)) == list(HOURS)


@pytest.mark.parametrize("scheme", ["{t}_{r}", "WT_{t}h_{r}"])
def test_hours_within_light_and_dark_are_not_two_groups(scheme):
    with pytest.raises(InputError, match="each switch of the lights"):
        times(named(scheme, np.repeat(["L2", "L6", "L10", "D2", "D6", "D10"], 2)))


def test_light_and_dark_beside_the_hours_of_a_day():
    hours = HOURS * 0.75
    assert times(sheet={"time": hours, "phase": np.where(hours < 8, "L", "D")}) == list(hours)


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
    sheet["OS.time"] = np.arange(12) ** 3
    assert time_question(tidy_sheet(pd.DataFrame(sheet, NAMES).astype(str), {})) is None


def named(scheme, points=HOURS):
    return [scheme.format(t=t, r=n % 2 + 1, a="AB"[n % 2]) for n, t in enumerate(points)]


@pytest.mark.parametrize("scheme", ["WT_{t}ZT_{r}", "WT{t}h{a}", "{t}hrep{r}", "WT_{t}hpi_{r}"])
def test_a_unit_after_the_number(scheme):
    sheet = sheet_from_names(named(scheme))
    assert list(tidy_sheet(sheet, {})["time"]) == list(HOURS)
    assert "condition" not in sheet or set(sheet["condition"]) == {"WT"}


@pytest.mark.parametrize(
    "names",
    [
        *map(named, ["day{t}_{r}", "WT_week_{t}_{r}", "WT_{t}d_{r}", "{t}days_{r}", "{t} mg_{r}"]),
        named("ZT{t:02}{r}"),
        named("WT_{t}_{r}", HOURS * 60 + 240),
        named("WT_{t:02}30_{r}"),
        named("WT_{t:02}00h_{r}"),
        named("liver_{t}M_{r}"),
        named("liver_Visit{t}_{r}"),
        named("brain{r}_PMI{t}h"),
        named("WT_{t}Uhr_{r}"),
        named("CT{t}", range(1, 13)),
        *(named(scheme, range(2, 26, 2)) for scheme in ("P{t}", "P_{t}", "Pt{t}_tumour")),
        named("WT_{t}", [1, 2, 5, 8, 9, 11, 14, 17, 20, 23, 30, 36]),
        [f"{group}{hour}" for group in ("WT", "KO") for hour in (1, 5, 8, 14, 20, 23)],
        named("{t}_{r}", np.repeat(["L2", "L6", "L10", "D2", "D6", "D10"], 2)),
        *([f"{t}_rep{r}" for t in two for r in range(6)] for two in (["T6", "T18"], ["AM", "PM"])),
    ],
)
def test_names_that_are_neither_hours_nor_untimed(names):
    with pytest.raises(InputError, match=r"may (tell|or may not|not be)|could be hours"):
        times(names)


@pytest.mark.parametrize(
    "sheet",
    [
        {"heure": HOURS},
        {"harvest": HOURS**2 / 20},
        {"time": HOURS * 15},
        {"time": HOURS + 0.3},
        {"time": np.arange(1, 13)},
        {"time": np.arange(12) ** 3},
        {"group": [f"T{hour}" for hour in HOURS]},
        {"elapsed_days": HOURS / 16},
        {"time_interval": HOURS**2 / 8},
    ],
)
def test_numbers_that_may_be_hours_are_asked_about(sheet):
    with pytest.raises(InputError, match="may not be") as stop:
        times(sheet=sheet)
    settings = yaml.safe_load(re.search("`(columns: .*?)`", str(stop.value))[1])
    tidy = tidy_sheet(pd.DataFrame(sheet, NAMES).astype(str), settings)
    assert list(tidy["time"]) == [float(str(cell).lstrip("T")) for cell in list(*sheet.values())]


@pytest.mark.parametrize(
    ("sheet", "hours"),
    [
        ({"time": HOURS * 60, "unit": "min"}, HOURS),
        ({"time": HOURS, "unit": "lane1"}, HOURS),
        ({"hour": HOURS, "minute": 30}, HOURS + 0.5),
        ({"hour": (HOURS - 1) % 12 + 1, "AM/PM": np.where(HOURS < 12, "AM", "PM")}, HOURS),
    ],
)
def test_a_time_in_two_columns(sheet, hours):
    assert times(sheet=sheet) == list(hours)


def test_a_column_of_units_that_says_days():
    with pytest.raises(InputError, match="'0 days' is no time"):
        times(sheet={"time": HOURS, "time_unit": "days"})


def test_lengths_of_treatment_under_the_name_time():
    sheet = {"time": [2, 6] * 6, "ZT": HOURS}
    with pytest.raises(InputError, match=r"columns: {time: ZT}"):
        times(sheet=sheet)
    assert times(sheet=sheet, columns={"time": "ZT"}) == list(HOURS)


@pytest.mark.parametrize(
    "time",
    [[f"{(hour + 7) % 24}:00" for hour in HOURS], (HOURS + np.tile([7, 19], 6)) % 24],
    ids=["wall clock", "two light schedules"],
)
def test_a_time_that_disagrees_with_zt(time):
    with pytest.raises(InputError, match=r"columns: {time: ZT}"):
        times(sheet={"time": time, "ZT": HOURS})


def test_an_ambiguous_column_that_is_not_needed_stops_nothing():
    assert times(sheet={"time": HOURS, "timepoint": HOURS * 100}) == list(HOURS)


def test_hours_since_the_start_beside_zt():
    assert times(sheet={"time": HOURS + 26, "ZT": HOURS}) == list(HOURS + 26)


@pytest.mark.parametrize(
    ("sheet", "reading"),
    [
        ({"time": [f"{(hour - 1) % 12 + 1}:00" for hour in np.tile(HOURS, 2)]}, "12-hour clock"),
        ({"time": np.arange(24) ** 1.3, "status": [0, 1] * 12}, "survival"),
        ({"time": [f"{hour}.{hour * 7 % 60:02}" for hour in range(24)]}, "clock times"),
    ],
)
def test_a_time_that_suits_another_reading(sheet, reading):
    with pytest.raises(InputError, match=reading):
        tidy_sheet(pd.DataFrame(sheet).rename("s{}".format).astype(str), {})


@pytest.mark.parametrize("summary", ["ZT4_mean", "ZT4_vs_ZT0_logFC"])
def test_a_summary_is_no_sample(summary):
    with pytest.raises(InputError, match=f"{summary}' is not that of a sample"):
        sheet_from_names([*named("ZT{t}_{r}"), summary])


@pytest.mark.parametrize("time", [2, HOURS // 4 + 1])
def test_a_duration_or_an_index_does_not_hide_the_times(time):
    assert times(sheet={"time": time, "ZT": HOURS}) == list(HOURS)


@pytest.mark.parametrize("hours", [range(0, 24, 4), [0, 3, 8, 14, 20, 22]])
def test_a_duration_in_the_names_is_not_the_time(hours):
    names = [f"{duration}_{hour}_1" for duration in ("2h", "4h") for hour in hours]
    with pytest.raises(InputError, match="time: time_point"):
        times(names)
    assert times(names, columns={"time": "time_point"}) == [*hours, *hours]


def test_numbered_controls_beside_patients_are_untimed():
    names = [f"{group}{number}" for group in ("CT", "AD") for number in range(1, 15)]
    assert time_question(tidy_sheet(sheet_from_names(names), {})) is None


def test_threshold_cycles_are_no_circadian_times():
    cycles = {"Ct": np.linspace(17.3, 24.9, 12).round(2)}
    with pytest.raises(InputError, match="'Ct' has"):
        times(sheet=cycles)
    assert times(sheet=cycles | {"hour": HOURS}) == list(HOURS)
    assert times(sheet={"Ct": HOURS + 18}) == list(HOURS + 18)


def test_a_series_matrix_whose_characteristics_change_rows(tmp_path):
    pairs = [(f"time: ZT{hour}", "sex: F")[:: 1 if n % 4 else -1] for n, hour in enumerate(HOURS)]
    rows = [["!Sample_characteristics_ch1", *cells] for cells in zip(*pairs, strict=True)]
    values = np.random.default_rng(0).normal(8, 1, (5, 12))
    rows += [["ID_REF", *NAMES], *([f"g{n}", *map(str, row)] for n, row in enumerate(values))]
    path = tmp_path / "series_matrix.txt"
    path.write_text("".join("\t".join(row) + "\n" for row in rows))
    assert list(analyze(path, scale="log2").samples["time"]) == list(HOURS)


@pytest.mark.parametrize("is_turned", [False, True])
def test_hours_under_an_unknown_name_are_no_gene(tmp_path, is_turned):
    values = [HOURS, *np.random.default_rng(0).normal(8, 1, (3, 12))]
    table = pd.DataFrame(values, ["Zeit", "Dbp", "Tef", "Hlf"], NAMES)
    (table.T if is_turned else table).to_csv(tmp_path / "m.csv")
    with pytest.raises(InputError, match="time: Zeit"):
        analyze(tmp_path / "m.csv", scale="log2")
    result = analyze(tmp_path / "m.csv", scale="log2", columns={"time": "Zeit"})
    assert list(result.samples["time"]) == list(HOURS)
    assert list(result.rhythm.index) == ["Dbp", "Tef", "Hlf"]


def test_days_down_the_first_column_are_no_hours(tmp_path):
    values = np.random.default_rng(0).normal(8, 1, (12, 2))
    table = pd.DataFrame(values, pd.Index(HOURS, name="Time (days)"), ["Dbp", "Tef"])
    table.to_csv(tmp_path / "m.csv")
    with pytest.raises(InputError, match="not in hours"):
        analyze(tmp_path / "m.csv", scale="log2")
