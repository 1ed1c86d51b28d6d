"""Times in archives' records. The values are made up; the fields and spellings are real ones."""

import numpy as np
import pandas as pd
import pytest

from circaflow import InputError
from circaflow.sources.record_times import find_times
from circaflow.sources.sdrf import read_sdrf
from circaflow.sources.sheet import list_samples
from circaflow.study.sheet import override_sheet, tidy_sheet
from circaflow.study.time_questions import time_question

HOURS = [hour for _ in range(4) for hour in range(0, 24, 4)]
GENOTYPES = ["WT"] * 12 + ["KO"] * 12
# A field, how it spells an hour, and the series that tgbrooks/circadian_comparison reads so.
# Where that code takes any number from a cell, each likely spelling is listed.
SHAPES = [
    ("sample collection time", ["ZT{h}", "CT{h}"], "70497 70499"),
    ("time", ["ZT{h}", "CT{h}"], "40190 102072 113745 36871 105413 195456 211975 199061 100457"),
    ("zeitgeber time", ["ZT{h:02}"], "114400 135898 135875"),
    ("zeitgeber time in hours", ["ZT{h}"], "150380 151221"),
    ("zeitgeber", ["ZT{h}"], "138019"),
    ("time of harvest", ["ZT{h}"], "117134"),
    ("time point", ["ZT{h}", "CT{h}"], "150888 98042 171975 196430 182834"),
    ("timepoint", ["ZT{h}"], "57313 119780 67305"),
    ("collection time point", ["ZT{h}"], "133989"),
    ("timepoint", ["ZT {h}"], "184303"),
    ("time point", ["zt{h}"], "216416"),
    ("time of harvest", ["TP{h}"], "158600"),
    ("time point", ["{h}", "{h}h", "{h} hours"], "151565"),
    ("sample collection time", ["{h}", "CT {h}"], "115264"),
    ("zeitgeber time", ["{h}"], "125867 208768"),
    ("time point", ["{h}:00"], "109908"),
    ("time", ["{h}:30"], "214530"),
    ("title", ["Liv_{g}_CT{h}_{r}", "{g} ZT{h} REP{r}"], "54651 130890 73552 143524 107787 101423"),
    ("title", ["ZT{h:02}_{g}_{n}", "{g}{r}ZT{h}"], "61775 132103 118967 108688 81283 133342"),
    ("title", ["Liver_{g}_AL_{h}{a}", "{g}_6mo_{h}{a}"], "159135 190939"),
]


def record(field, spelled, hours=HOURS):
    cells = [
        spelled.format(h=hour, g=genotype, n=n + 31, r=n // 6 % 2 + 1, a="AB"[n // 6 % 2])
        for n, (hour, genotype) in enumerate(zip(hours, GENOTYPES, strict=True))
    ]
    others = {"title": [f"mouse {n}" for n in range(24)], "genotype": GENOTYPES, "age": "8 weeks"}
    return pd.DataFrame(others | {field: cells}, [f"GSM{n + 1}" for n in range(24)])


@pytest.fixture
def hours_of(server, client, tmp_path):
    """The times that a run takes from a record, with nothing in its config but the accession."""

    def run(design, **settings):
        server.add_geo_array("GSE1", pd.DataFrame(1.0, ["gene"], design.index), design)
        sheet = list_samples({"accession": "GSE1"}, client, tmp_path)[1].set_index("sample")
        tidy = tidy_sheet(sheet, settings)
        if tidy["time"].isna().any() and (question := time_question(tidy)):
            raise InputError(question)
        return tidy["time"].tolist()

    return run


@pytest.mark.parametrize(
    ("field", "spelled"), sorted({(field, s) for field, spellings, _ in SHAPES for s in spellings})
)
def test_the_shapes_of_real_series(hours_of, field, spelled):
    assert hours_of(record(field, spelled)) == list(np.add(HOURS, 0.5 * spelled.endswith(":30")))


@pytest.mark.parametrize("field", ["ZeitgeberTime", "sacrifice", "time (h)"])
def test_other_names_for_a_field_of_hours(hours_of, field):
    assert hours_of(record(field, "{h}")) == HOURS


def test_each_sample_takes_its_time_from_the_field_that_has_it(hours_of):
    design = record("title", "{g}_ZT{h}_{r}").assign(ct="", timepoint="")
    design.iloc[:8, -2], design.iloc[8:16, -1] = list(map(str, HOURS[:8])), design["title"][8:16]
    design.iloc[:16, 0] = [f"mouse {n}" for n in range(16)]
    assert hours_of(design) == HOURS


@pytest.mark.parametrize(
    "distractor",
    [
        {"time": "2 weeks"},
        {"treatment time": "2h"},
        {"survival time": [str(2 * hour) for hour in HOURS]},
        {"group": ["CT1", "CT2", "CT3"] * 8},
        {"dose": ["0", "6", "12", "18"] * 6},
    ],
)
def test_other_fields_are_not_taken_for_the_time(hours_of, distractor):
    assert hours_of(record("title", "{g}_{h}h_{r}").assign(**distractor)) == HOURS


def test_a_cell_that_is_no_time_stops_the_run_unless_its_sample_is_left_out(hours_of):
    design = record("time", "ZT{h}")
    design.loc["GSM1", "time"] = "ZT(Lowest)"
    with pytest.raises(InputError, match="Lowest"):
        hours_of(design)
    assert hours_of(design, exclude={"time": "ZT(Lowest)"}) == HOURS[1:]


@pytest.mark.parametrize(
    ("field", "spelled"),
    [("time point", "{h}"), ("title", "{g}_T{h}_{r}"), ("timepoint", "night {h}")],
)
def test_what_may_not_be_hours_stops_the_run(hours_of, field, spelled):
    with pytest.raises(InputError, match="hours"):
        hours_of(record(field, spelled, [hour // 4 + 1 for hour in HOURS]))


@pytest.mark.parametrize("field", ["time (d)", "time of sampling (wk)"])
def test_a_schedule_in_another_unit_stops_the_run(hours_of, field):
    with pytest.raises(InputError, match="hours"):
        hours_of(record(field, "{h}"))


@pytest.mark.parametrize("field", ["end hr (bpm)", "ventilation (hours)"])
def test_uneven_hours_of_something_else_stop_the_run(hours_of, field):
    with pytest.raises(InputError, match="hours"):
        hours_of(record(field, "{h}", [number**2 % 47 for number in range(24)]))


@pytest.mark.parametrize("unit", ["day", "hour"])
def test_the_unit_of_any_field_of_times_in_an_sdrf(tmp_path, unit):
    lines = ["Source Name\tFactor Value[sampling time point]\tUnit[time unit]"]
    lines += [f"s{hour}\t{hour}\t{unit}" for hour in HOURS[:6]]
    (tmp_path / "sdrf.txt").write_text("\n".join(lines))
    fields = {name: sample.fields for name, sample in read_sdrf(tmp_path / "sdrf.txt").items()}
    assert find_times(pd.DataFrame(fields).T).times.any() == (unit == "hour")


def test_the_users_own_times_come_before_those_found():
    found = pd.DataFrame({"time": ["ZT0", "ZT4"]}, ["a", "b"])
    merged = override_sheet(found, pd.DataFrame({"ZT": ["2", "6"]}, found.index))
    assert tidy_sheet(merged, {})["time"].tolist() == [2, 6]


def test_a_cohort_with_no_times_is_untimed(hours_of):
    assert np.isnan(hours_of(record("age", "{n}"))).all()
