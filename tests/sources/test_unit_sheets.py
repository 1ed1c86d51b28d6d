from pathlib import Path

import pandas as pd
import pytest

from circaflow import InputError
from circaflow.sources.routes import plan_study
from circaflow.sources.settings import SourceSettings
from circaflow.sources.unit_sheets import read_units


@pytest.fixture
def sheet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    for name in ("a1.fq", "a2.fq", "b1.fq", "b2.fq", "c.fq", "c.bam"):
        Path("data", name).write_text("reads")

    def save(text):
        Path("data/units").write_bytes(text.encode())
        return "data/units"

    return save


@pytest.mark.parametrize(
    "text",
    [
        "sample\tfq1\tfq2\ttime\n01\ta1.fq\ta2.fq\t4\n01\tb1.fq\tb2.fq\t4\nNA\tc.fq\t\t8\n",
        "sample,lane,fastq_1,fastq_2,time\n01,1,data/a1.fq,data/a2.fq,4\n"
        "NA,1,data/c.fq,NA,8\n01,2,data/b1.fq,data/b2.fq,4\n",
        "\ufeffMy reads;;;\r\n\r\nSample ID;R1;R2;time\r\n 01 ;data\\a1.fq;a2.fq;4\r\n"
        "01;b1.fq;b2.fq;4\r\nNA;c.fq;;8\r\n;;;\r\n",
    ],
)
def test_unit_sheets_as_people_save_them(sheet, text):
    catalogue, fields = read_units(sheet(text), "reads")
    runs = {n: [[f.location for f in run] for run in s.runs] for n, s in catalogue.samples.items()}
    assert runs == {
        "01": [["data/a1.fq", "data/a2.fq"], ["data/b1.fq", "data/b2.fq"]],
        "NA": [["data/c.fq"]],
    }
    assert fields == {"01": {"time": "4"}, "NA": {"time": "8"}}


@pytest.mark.parametrize(
    ("text", "kind", "message"),
    [
        ("sample,reads\na,a1.fq\n", "reads", "needs the columns"),
        ("sample,fq1\na,gone.fq\n", "reads", "'gone.fq', listed for a, does not exist"),
        ("sample,fq1\na,c.bam\n", "reads", "is not a .fastq"),
        ("sample,fq1\na,c.fq\nb,c.fq\n", "reads", "for a and for b"),
        ("sample,fq1,fq2\na,a1.fq,a1.fq\n", "reads", "for a and for a"),
        ("sample,fq1,fq2\na,,a2.fq\n", "reads", "lacks a sample or a file"),
        ("sample,fq1,mate\na,a1.fq,a2.fq\n", "reads", "name that column `fq2`"),
        ("sample,fq1,time\na,a1.fq,4\na,b1.fq,8\n", "reads", "differ in 'time'"),
        ("sample,fq1\n", "reads", "no samples"),
        ("sample,cel\na,a1.fq\na,a2.fq\n", "arrays", "must have one cel"),
        ("sample,folder\na,data\n", "salmon", "no quant.sf"),
    ],
)
def test_doubtful_sheets_are_refused(sheet, text, kind, message):
    with pytest.raises(InputError, match=message):
        read_units(sheet(text), kind)


def test_merging_rows_that_differ_is_pointed_out(sheet, caplog):
    read_units(sheet("sample,fq1,genotype\nrep1,a1.fq,WT\nrep1,b1.fq,KO\n"), "reads")
    assert "rep1 differ in 'genotype'" in caplog.text


def test_an_unfinished_salmon_folder_is_not_passed_over(tmp_path):
    for name, file in (("done", "quant.sf"), ("killed", "cmd_info.json"), ("notes", "a.txt")):
        (tmp_path / name).mkdir()
        (tmp_path / name / file).touch()
    catalogue = read_units(tmp_path, "salmon")[0]
    sheet = pd.DataFrame(index=list(catalogue.samples))
    with pytest.raises(InputError, match="killed: salmon did not finish"):
        plan_study(catalogue, sheet, SourceSettings(species="mouse"))
    # The catalogue is not made again when salmon finishes, as the parent folder is unchanged.
    (tmp_path / "killed/quant.sf").touch()
    assert list(plan_study(catalogue, sheet, SourceSettings(species="mouse")).samples) == [
        "done",
        "killed",
    ]
