"""Groups are never pooled, and replicates never compared, without a word."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

from circaflow import InputError
from circaflow.study.datasets import study_sheet
from circaflow.study.design import read_design
from circaflow.study.expression_file import read_measurements
from circaflow.study.settings import DataSettings, ModelSettings
from circaflow.study.sheet import sheet_from_names
from circaflow.workflow.new_project import start_project

HOURS = range(0, 24, 4)


def names(scheme, *levels):
    return [scheme.format(*cell, t=hour) for hour in HOURS for cell in product(*levels)]


def groups(sheet, column):
    return read_design(sheet, ModelSettings.from_config({"condition": column})).names


def matrix(path, columns):
    values = np.random.default_rng(0).normal(8, 1, (300, len(columns)))
    pd.DataFrame(values, [f"g{n}" for n in range(300)], columns).to_csv(path)
    return str(path)


@pytest.mark.parametrize(
    ("header", "counts"),
    [
        (names("{}_ZT{t}_{}_{}", ["WT", "KO"], "12", "ab"), [4, 2]),
        (names("{}_ZT{t}_rep{}_{}", ["WT", "KO"], "12", "12"), [4, 2]),
        (names("{}_{}_ZT{t}", ["WT", "KO"], "ABC"), [6, 2]),
        (names("ZT{t}_{}_{}", "12", "ab"), [2]),
        (names("{}_ZT{t}", ["elf3", "elf4"]), [2]),
        (names("{}_ZT{t}", ["sh1", "sh2"]), [2]),
        (names("{}_ZT{t}", ["1dpi", "2dpi"]), [2]),
        (names("{}_ZT{t}", ["shCtrl", "shBmal1_1", "shBmal1_2"]), [3, 2]),
        (names("{}_ZT{t}_{}", ["R1", "R2"], "123"), [2]),
        (names("ZT{t}_{}{}", "ab", "12"), [2]),
        (names("{}{}_ZT{t}_{}", ["WT", "KO"], "12", "123"), [4, 2]),
        (names("{}_MSN_ZT{t}_{}", ["D1", "D2"], "12"), [2]),
    ],
)
def test_a_count_that_may_be_of_groups_is_asked_about(header, counts):
    sheet = sheet_from_names(header)
    with pytest.raises(InputError, match="leave the groups open") as stop:
        groups(sheet, "condition")
    offered = re.findall(r"`condition: (\w+)`", str(stop.value))
    assert [len(groups(sheet, column)) for column in offered] == counts


def test_light_and_dark_are_not_compared_unasked():
    header = [f"{g}_ZT{t}_{'light' if t < 12 else 'dark'}" for g in ("WT", "KO") for t in HOURS]
    assert groups(sheet_from_names(header), "short_condition") == ["WT", "KO"]


@pytest.fixture
def template(request):
    return request.config.rootpath / "config" / "template.yaml"


def test_init_leaves_open_groups_to_be_settled(tmp_path, template):
    path = matrix(tmp_path / "m.csv", names("{}_ZT{t}_{}_{}", ["WT", "KO"], "12", "ab"))
    assert "`condition: short_condition`" in start_project(tmp_path, template, path)
    assert "\n    condition: condition\n" in (tmp_path / "config.yaml").read_text()
    sheet = study_sheet(DataSettings(expression=path, samples=str(tmp_path / "samples.tsv")))
    assert groups(sheet, "short_condition") == ["WT", "KO"]


def test_init_names_the_columns_that_it_pools(tmp_path, template):
    cells = list(product(["WT", "KO"], ["chow", "HFD"], HOURS, "12"))
    sheet = pd.DataFrame(cells, columns=["genotype", "diet", "time", "replicate"])
    sheet.rename("s{}".format).rename_axis("sample").to_csv(tmp_path / "s.csv")
    path = matrix(tmp_path / "m.csv", [f"s{n}" for n in sheet.index])
    told = start_project(tmp_path, template, path, str(tmp_path / "s.csv"))
    assert re.findall(r"Pooled, though '(\w+)'", told) == ["diet"]


def ct_table(path, gene="Target", value="Ct"):
    rows = list(product(["Dbp", "Tef"], ["WT", "KO"], HOURS))
    table = pd.DataFrame(rows, columns=[gene, "genotype", "ZT"])
    table.assign(**{value: np.linspace(20, 30, len(rows))}).to_csv(path, index=False)
    return str(path)


@pytest.mark.parametrize(("gene", "value"), [("Primer", "Ct"), ("Gene Name", "Cp")])
def test_other_instruments_columns(tmp_path, gene, value):
    assert read_measurements(ct_table(tmp_path / "m.csv", gene, value), "ct").values.shape == (
        2,
        12,
    )


def test_genes_under_an_unknown_name_are_not_groups(tmp_path):
    with pytest.raises(InputError, match="it may be 'Oligo'"):
        read_measurements(ct_table(tmp_path / "m.csv", "Oligo"), "ct")


def test_a_bad_first_value_is_no_header(tmp_path):
    (tmp_path / "m.csv").write_text("gene,sample,Ct\nDbp,a,#DIV/0!\n" + "Tef,a,20\n" * 9)
    with pytest.raises(InputError, match="'#DIV/0!' in row 'Dbp'"):
        read_measurements(str(tmp_path / "m.csv"), "ct")


def test_a_block_of_rows_for_each_group_is_not_averaged(tmp_path):
    table = pd.read_csv(ct_table(tmp_path / "m.csv"))
    blocks = table.pivot(index=["Target", "genotype"], columns="ZT", values="Ct").add_prefix("ZT")
    blocks.to_csv(tmp_path / "m.csv")
    with pytest.raises(InputError, match="a row for each 'genotype'"):
        read_measurements(str(tmp_path / "m.csv"), "ct")
