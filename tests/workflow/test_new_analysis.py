"""The example of docs/architecture.md, added to a copy of circaflow with no other edit."""

import re
import shutil
import subprocess
import sys

import pytest
import yaml

from circaflow.results import read_result
from circaflow.simulation import simulate_study, timed_samples
from circaflow.tables import write_table
from tests.conftest import ROOT


def test_one_module_and_one_rule_make_a_whole_analysis(tmp_path, monkeypatch):
    copy, folder = tmp_path / "circaflow", tmp_path / "project"
    for name in ("src", "workflow", "scripts", "config", "envs"):
        shutil.copytree(ROOT / name, copy / name)
    shutil.copy(ROOT / "Snakefile", copy)
    page = (ROOT / "docs/architecture.md").read_text()
    module, rule = re.findall(r"```(?:python|snakemake)\n(.*?)```", page, re.DOTALL)
    (copy / "src/circaflow/analyses/spread.py").write_text(module)
    with (copy / "workflow/rules/rhythm.smk").open("a") as rules:
        rules.write(f"\n\n{rule}")
    monkeypatch.setenv("PYTHONPATH", str(copy / "src"))

    study = simulate_study(50, timed_samples(conditions=["liver"]))
    write_table(study.expression, folder / "matrix.tsv")

    def run(**settings):
        own = {"expression": "matrix.tsv", "scale": "log2"} | settings
        (folder / "config.yaml").write_text(yaml.safe_dump({"studies": {"a": own}}))
        command = [sys.executable, "-c", "from circaflow.launcher import main; main()", "run"]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True).stderr

    assert "needs 20 samples" in run(analyses=["spread"], fewest_samples=20)
    assert "`fewest_samples` has no effect" in run(fewest_samples=3)
    assert "must be a whole number" in run(analyses=["spread"], fewest_samples="few")
    assert not (folder / "work").exists()

    table, report = folder / "results/a/spread.tsv", folder / "results/a/report.html"
    output = run(analyses=["rhythm", "spread"])
    assert table.exists(), output
    assert list(read_result(table)["sd"]) == pytest.approx(list(study.expression.std(axis=1)))
    for text in ("<h2>Spread</h2>", 'data-name="spread"', "(Pearson 1894)", "Pearson K (1894)"):
        assert text in report.read_text()

    run()
    assert not table.exists()
    assert not (folder / "results/a/figures/spread.svg").exists()
    assert "Spread" not in report.read_text()

    call = "import circaflow; print(circaflow.analyze('matrix.tsv', analyses='spread').spread)"
    assert b"gene50" in subprocess.check_output([sys.executable, "-c", call], cwd=folder)
