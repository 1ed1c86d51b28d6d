from datetime import datetime, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest

from circaflow import InputError
from circaflow.study import read_sheet, sheet_from_names, tidy_sheet
from circaflow.study.datasets import study_sheet
from circaflow.study.names import find_level
from circaflow.study.settings import DataSettings
from circaflow.study.times import parse_times
from circaflow.study.variables import is_continuous, read_variable

SHEET = "sample,time,condition,title\n01,ZT4,NA,a_4h\n02,ZT8,no,b_8h\n03,ZT28,no,b_28h\n"


def tidy(tmp_path, text=SHEET, **settings):
    (tmp_path / "samples.csv").write_text(text)
    return tidy_sheet(read_sheet(tmp_path / "samples.csv"), settings)


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        (
            ["4", "ZT4", "zt 04", "CT18", "4.5 h", "4,5", "-2", "90 min"],
            [4, 4, 4, 18, 4.5, 4.5, -2, 1.5],
        ),
        (["09:30", "9:30 PM", "12:15 am", "21:00:00", "9h30"], [9.5, 21.5, 0.25, 21, 9.5]),
        (["2024-02-28 20:00", "2024-03-01T08:00:00"], [20, 56]),
        (["Day 2 ZT4", "D1_ZT20"], [28, 20]),
        (["ZT-0", "ZT-4"], [0, 4]),
        (["ZT-2", "ZT2", "NA", ""], [-2, 2, np.nan, np.nan]),
    ],
)
def test_times(cells, hours):
    np.testing.assert_array_equal(parse_times(pd.Series(cells)), hours)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["4", "dusk"], "'dusk' is no time"),
        (["ZT4", "09:30"], "one scale"),
        (["930", "1430"], "without its colon"),
        (["14:30 pm"], "is no time"),
    ],
)
def test_ambiguous_times(cells, message):
    with pytest.raises(InputError, match=message):
        parse_times(pd.Series(cells))


@pytest.mark.parametrize(
    ("names", "hours", "conditions"),
    [
        (["WT_ZT4_rep1", "KO_ZT16_rep2"], [4, 16], ["WT", "KO"]),
        (["ZT4_WT_1", "zt08.KO.2"], [4, 8], ["WT", "KO"]),
        (["duct_CT18", "ductCT20a"], [18, 20], ["duct", "duct"]),
        (["ZT4", "ZT4.1", "ZT4.2", "ZT8"], [4, 4, 4, 8], None),
        (["ZT0.5_1", "ZT1_1"], [0.5, 1], None),
        (["D1_ZT4_r1", "D2_ZT4_r1"], [4, 28], None),
        (["ZT0", "ZT0.1", "ZT0.5", "ZT0.5.1"], [0, 0, 0.5, 0.5], None),
        (["CT3_ZT4", "WT_rep1_ZT8"], [4, 8], ["CT3", "WT"]),
        (["ZT4_F", "ZT4_M"], [4, 4], ["F", "M"]),
        (["Oct4_a", "Oct4_b"], [np.nan, np.nan], None),
    ],
)
def test_times_from_headers(names, hours, conditions):
    sheet = tidy_sheet(sheet_from_names(names), {})
    np.testing.assert_array_equal(sheet["time"], hours)
    assert (list(sheet["condition"]) if "condition" in sheet else None) == conditions


@pytest.mark.parametrize(
    "text",
    [
        SHEET,
        "Samples, as collected\n\n"
        + SHEET.replace("sample,time", " Sample ID ,Time (h)")
        + ",,,\n",
        SHEET.replace(",", ";").replace("sample", ""),
        SHEET.replace("sample,", ""),
        SHEET.replace("h\n", "h; fed\n"),
    ],
)
def test_sheet_keeps_text_as_text(tmp_path, text):
    sheet = tidy(tmp_path, text)
    assert sheet[["time", "condition"]].to_dict("split") == {
        "index": ["01", "02", "03"],
        "columns": ["time", "condition"],
        "data": [[4, "NA"], [8, "no"], [28, "no"]],
    }


def test_columns_rename_select_and_exclude(tmp_path):
    sheet = tidy(
        tmp_path,
        columns={"time": {"from": "Title", "pattern": r"_(\d)"}, "group": "condition"},
        rename={"group": {False: "treated"}},
        select={"group": ["Treated"]},
        exclude={"sample": [2]},
    )
    assert sheet[["time", "group"]].to_dict("index") == {"03": {"time": 2, "group": "treated"}}


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (SHEET + "01,ZT0,no,x\n", {}, "lines 2 and 5: sample '01' is listed twice"),
        (SHEET + ",ZT0,no,x\n", {}, "line 5: the sample has no name"),
        (SHEET + "04,ZT0,no,x,y\n", {}, "line 5: 5 cells under a header of 4"),
        (SHEET.replace("sample", "mouse"), {}, "no column `sample`"),
        (SHEET, {"select": {"condition": ["yes"]}}, "no 'yes'. Choose from 'NA', 'no'"),
        (SHEET, {"select": {"conditon": ["no"]}}, "Did you mean 'condition'"),
        (SHEET, {"columns": {"time": {"from": "title", "pattern": "ZT"}}}, "matches no sample"),
    ],
)
def test_sheet_errors(tmp_path, text, settings, message):
    with pytest.raises(InputError, match=message):
        tidy(tmp_path, text, **settings)


def test_a_lone_column_of_zt_values_is_the_time(tmp_path):
    assert list(tidy(tmp_path, SHEET.replace("time", "Timepoint"))["time"]) == [4, 8, 28]


def test_times_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["sample", "time", "elapsed"])
    book.active.append(["a", datetime(2024, 3, 1, 0), timedelta(hours=4)])
    book.active.append(["b", datetime(2024, 3, 2, 4, 30), timedelta(hours=28.5)])
    book.save(tmp_path / "samples.xlsx")
    sheet = read_sheet(tmp_path / "samples.xlsx")
    assert list(tidy_sheet(sheet, {})["time"]) == [0, 28.5]
    assert list(tidy_sheet(sheet, {"columns": {"time": "elapsed"}})["time"]) == [4, 28.5]


@pytest.mark.parametrize("setting", ["subject", "covariates"])
def test_na_is_missing_except_as_a_condition(setting):
    samples = pd.DataFrame({"x": ["a", "NA", "b"]})
    assert list(read_variable(samples, "x", "condition")) == ["a", "NA", "b"]
    with pytest.raises(InputError, match="no value for the sample '1'"):
        read_variable(samples, "x", setting)


def test_select_cannot_hide_that_two_names_look_alike(tmp_path):
    (tmp_path / "s.csv").write_text("sample,time,group\nB+/+_1,0,WT\nB-/-_1,0,KO\n")
    (tmp_path / "m.csv").write_text("gene,B..._1,B..._1.1\nDbp,1,2\n")
    files = {"samples": str(tmp_path / "s.csv"), "expression": str(tmp_path / "m.csv")}
    with pytest.raises(InputError, match="no column for the sample 'B-/-_1'"):
        study_sheet(DataSettings(**files, select={"group": "KO"}))


def test_levels_survive_yaml():
    assert [find_level(value, ["no", "01", "NA"], "") for value in (False, 1, "NA")] == [
        "no",
        "01",
        "NA",
    ]


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("dose", [0, 1] * 12, False),
        ("strain", list(range(1, 9)) * 3, False),
        ("batch", np.repeat(np.arange(20240101, 20240125, 3), 3), False),
        ("age", np.arange(20, 68, 2), True),
        ("donor_age", np.arange(20, 68, 2), True),
        ("rin", ["7,5", "8,1", "6,9", "9,0", "8,8", "7,7"], True),
    ],
)
def test_numbers_as_codes_or_measures(name, values, expected):
    samples = pd.DataFrame({name: values}).astype(str)
    assert is_continuous(read_variable(samples, name, "")) == expected
    assert is_continuous(read_variable(samples, name, "", continuous=[name]))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["WT", "wt", "KO"], "differ only in case"),
        (["61", "45", "NA", "70"], "no number for the sample '2'"),
    ],
)
def test_unclear_variables_are_refused(values, message):
    with pytest.raises(InputError, match=message):
        read_variable(pd.DataFrame({"x": values}), "x", "condition")
