"""What `circaflow init` writes and prints for a local file."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from circaflow import analyze
from circaflow.launcher import workflow_root
from circaflow.study.scales import evident_scale
from circaflow.workflow.new_project import start_project

LOGS = np.random.default_rng(0).normal(7, 2, (300, 1)) + np.random.default_rng(1).normal(
    0, 0.2, (300, 24)
)


def init(folder, monkeypatch, scheme, groups=("HFD", "NC"), values=LOGS):
    monkeypatch.chdir(folder)
    cells = enumerate(product(groups, range(0, 24, 4), (1, 2)))
    names = [scheme.format(g=g, t=t, i=t // 4 + 1, r=r, n=n) for n, (g, t, r) in cells]
    pd.DataFrame(values, columns=names).rename("g{}".format).to_csv("m.csv")
    said = start_project(Path(), workflow_root() / "config" / "template.yaml", "m.csv")
    return said, yaml.safe_load(Path("config.yaml").read_text())["studies"]["my_study"]


def test_the_design_is_printed_and_the_config_runs_as_written(tmp_path, monkeypatch):
    values = LOGS.copy()
    values[0, 12:] += 2 * np.cos(np.repeat(np.arange(6), 2) * np.pi / 3)
    said, study = init(tmp_path, monkeypatch, "{g}{r}_{t}h", values=values)
    table = [line.split() for line in said.splitlines()[2:5]]
    assert table == [["hour", *map(str, range(0, 24, 4))], ["NC", *"222222"], ["HFD", *"222222"]]
    assert (study["scale"], study["reference"]) == ("log2", "NC")
    result = analyze(**study)
    assert result.differential_rhythm.loc["g0", "change"] == "loss"
    result.report("report.html")
    text = re.sub(r"</?a\b[^>]*>", "", Path("report.html").read_text("utf-8"))
    assert "In HFD against NC, rhythm lost: 1" in text


def test_an_id_is_no_condition(tmp_path, monkeypatch):
    assert "condition" not in init(tmp_path, monkeypatch, "ZT{t}_{n}_rep{r}")[1]


@pytest.mark.parametrize("groups", [("no", "yes"), ("10", "50"), ("WT", "ci_low")])
def test_any_group_can_be_the_reference(tmp_path, monkeypatch, groups):
    study = init(tmp_path, monkeypatch, "{g}_ZT{t}_rep{r}", groups)[1]
    assert set(analyze(**study).differential_rhythm["contrast"]) == {f"{groups[1]}_vs_{groups[0]}"}


def test_what_is_in_doubt_is_asked(tmp_path, monkeypatch):
    said, study = init(tmp_path, monkeypatch, "{g}_T{i}_{r}", values=LOGS[:12] + 18)
    assert "`columns: {time: time_point}`" in said and "set `scale`" in said
    assert study["scale"] is None


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        (LOGS, "log2"),
        (LOGS - 7, "log2"),
        (2**LOGS, "linear"),
        (np.rint(2**LOGS), "counts"),
        (1e6 * 2**LOGS / np.sum(2**LOGS, axis=0), "tpm"),
        (LOGS + 18, None),  # Ct, or the logarithms of proteins' intensities
        (LOGS[:20] - 5, None),  # perhaps differences of Ct
        (np.where(LOGS < 8, np.rint(2**LOGS), 2**LOGS), None),  # perhaps estimated counts
        (2 ** (LOGS - LOGS.mean(axis=1, keepdims=True)), None),
    ],
)
def test_scales_that_leave_no_doubt(values, scale):
    assert evident_scale(values) == scale


@pytest.mark.parametrize(("name", "column"), [("design.tsv", "library"), ("samples.tsv", "sample")])
def test_a_separate_sheet(tmp_path, monkeypatch, name, column):
    monkeypatch.chdir(tmp_path)
    cells = list(product(("HFD", "NC"), "ab", range(0, 24, 4)))
    rows = [(group + person, f"L{n}", group, hour) for n, (group, person, hour) in enumerate(cells)]
    sheet = pd.DataFrame(rows, columns=["donor", column, "diet", "ZT"])
    pd.DataFrame(LOGS, columns=sheet[column]).rename("g{}".format).to_csv("m.csv")
    sheet[:0:-1].to_csv(name, sep="\t", index=False)
    before = Path(name).read_bytes()
    said = start_project(Path(), workflow_root() / "config" / "template.yaml", "m.csv", name)
    study = yaml.safe_load(Path("config.yaml").read_text())["studies"]["my_study"]
    assert (study["condition"], study["reference"], study["subject"]) == ("diet", "NC", "donor")
    assert "the sheet lacks them: 'L0'" in said and Path(name).read_bytes() == before
    assert dict(analyze(**study).samples["time"]) == dict(sheet[[column, "ZT"]].to_numpy()[1:])


@pytest.mark.parametrize(
    ("column", "is_taken"),
    [("time_hoursawake", True), ("Time (h after dex)", True), ("time_h_postmortem", False)],
)
def test_a_column_named_as_a_time_in_hours_is_proposed(tmp_path, monkeypatch, column, is_taken):
    monkeypatch.chdir(tmp_path)
    sheet = pd.DataFrame({"sample": [f"s{n}" for n in range(24)], column: np.arange(24) + 0.5})
    sheet.to_csv("s.csv", index=False)
    pd.DataFrame(LOGS, columns=sheet["sample"]).rename("g{}".format).to_csv("m.csv")
    said = start_project(Path(), workflow_root() / "config" / "template.yaml", "m.csv", "s.csv")
    study = yaml.safe_load(Path("config.yaml").read_text())["studies"]["my_study"]
    assert study.get("columns") == ({"time": column} if is_taken else None)
    assert ("To settle" in said) != is_taken
