"""The `circaflow` command, and the workflow as a module. CI runs the former from a wheel too."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from circaflow.launcher import snakemake_arguments, workflow_root
from circaflow.simulation import simulate_study
from circaflow.tables import write_table

BIN = Path(sys.executable).parent


def run(folder, *command):
    result = subprocess.run(
        [BIN / command[0], *command[1:]], cwd=folder, capture_output=True, text=True
    )
    assert "Traceback" not in result.stderr, result.stderr
    return result.returncode, result.stdout + result.stderr


@pytest.fixture
def folder(tmp_path):
    write_table(simulate_study(200, amplitude=4).expression, tmp_path / "my: matrix.tsv")
    return tmp_path


def test_init_from_a_matrix_then_run(folder):
    assert "circaflow init" in run(folder, "circaflow", "run")[1]
    assert run(folder, "circaflow", "init", "my: matrix.tsv")[0] == 0
    assert "add `scale`" in run(folder, "circaflow", "run")[1]
    config = folder / "config.yaml"
    config.write_text(config.read_text().replace("    scale:", "    scale: log2"))
    assert "would be overwritten" in run(folder, "circaflow", "init")[1]
    table = "results/my_study/differential_rhythm.tsv"
    code, output = run(folder, "circaflow", "run", table)
    assert code == 0, output
    assert pd.read_csv(folder / table, sep="\t")["significant"][:12].all()


@pytest.mark.parametrize("words", [["--profile", "slurm"], ["--profile=slurm"]])
def test_the_packaged_profile_is_found_by_name(words):
    arguments = snakemake_arguments([*words, "--configfile", "slurm"])
    profile = workflow_root() / "workflow" / "profiles" / "slurm"
    assert arguments[-3].endswith(str(profile))
    assert arguments[-1] == "slurm"
    assert "--cores" not in arguments


def test_as_a_module_with_renamed_rules(folder):
    (folder / "Snakefile").write_text(
        """
from circaflow.launcher import workflow_root

module circaflow:
    snakefile: str(workflow_root() / "Snakefile")
    config: {"studies": {"a": {"expression": "my: matrix.tsv", "scale": "log2"}}}

use rule * from circaflow as circaflow_*

rule count:
    input: "results/a/rhythm.tsv"
    output: "lines.txt"
    shell: "wc -l < {input} > {output}"
"""
    )
    code, output = run(folder, "snakemake", "lines.txt", "--cores", "1")
    assert code == 0, output
    assert int((folder / "lines.txt").read_text()) == 201
