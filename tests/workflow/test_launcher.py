"""The `circaflow` command, and the workflow as a module. CI runs the former from a wheel too."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

from circaflow import InputError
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
    (folder / "my: matrix.tsv").rename(folder / "my: {v2}.tsv")
    assert run(folder, "circaflow", "init", "my: {v2}.tsv")[0] == 0
    assert "would be overwritten" in run(folder, "circaflow", "init")[1]
    table = "results/my_study/differential_rhythm.tsv"
    code, output = run(folder, "circaflow", "run", table)
    assert code == 0, output
    assert pd.read_csv(folder / table, sep="\t")["significant"][:12].all()


def test_ctrl_c_gives_no_traceback(folder):
    (folder / "config.yaml").write_text("studies: {a: {expression: 'my: matrix.tsv', scale: log2}}")
    process = subprocess.Popen(
        [BIN / "circaflow", "run", "-c1"],
        cwd=folder,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    while not (folder / "logs" / "a" / "prepare_study.log").exists():
        assert process.poll() is None
        time.sleep(0.002)
    os.killpg(process.pid, signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0


def test_a_read_only_folder(tmp_path, monkeypatch):
    (tmp_path / "results").mkdir()
    monkeypatch.setattr(os, "access", lambda path, mode: path.name != "results")  # even for root
    with pytest.raises(InputError, match="results is read-only"):
        snakemake_arguments(["--directory", str(tmp_path)])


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
from circaflow import InputError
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
