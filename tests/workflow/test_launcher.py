"""The `circaflow` command, and the workflow as a module. CI runs the former from a wheel too."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
import yaml

from circaflow import InputError
from circaflow.command.summary import error_lines, failed_studies
from circaflow.command.watching import Transcript
from circaflow.launcher import snakemake_arguments, workflow_root
from circaflow.simulation import simulate_study
from circaflow.tables import write_table

BIN = Path(sys.executable).parent


def run(folder, *command):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    result = subprocess.run([BIN / command[0], *command[1:]], cwd=folder, text=True, **streams)
    assert "Traceback" not in result.stdout, result.stdout
    return result.returncode, result.stdout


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
    assert "Results: results/my_study" in output

    code, output = run(folder, "circaflow", "run")
    cycling = pd.read_csv(folder / "results/my_study/rhythm.tsv", sep="\t")["significant"].sum()
    assert (code, output.count("steps done")) == (0, 3)
    assert len(output.splitlines()) <= 12
    assert f"{cycling} of 200 tested genes cycle" in output
    assert "Report: results/my_study/report.html" in output
    assert "Building DAG" in run(folder, "circaflow", "run", "--verbose")[1]
    assert run(folder, "circaflow", "run", "--wrong")[1].strip().endswith("arguments: --wrong")


def test_failed_studies_stop_no_other_and_their_errors_come_last(folder):
    good = {"expression": "my: matrix.tsv", "scale": "log2"}
    studies = {
        "unplanned": good | {"condition": "diet"},
        "failing": good | {"scale": "counts"},
        "good": good,
    }
    (folder / "config.yaml").write_text(yaml.safe_dump({"studies": studies, "report": False}))
    code, output = run(folder, "circaflow", "run")
    *before, gap, first, second = output.splitlines()
    assert code == 1
    assert (folder / "results/good/rhythm.tsv").exists()
    assert (before[-3], before[-1], gap) == ("good", "  Results: results/good", "")
    assert before[-2].startswith("  Note: The groups")
    assert first.startswith("Error: study 'unplanned'") and "'diet'" in first
    assert second.startswith("Error in failing:") and "never negative" in second


def test_a_job_that_died_without_a_word_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    said = "Error in rule fit_rhythms:\n    jobid: 2\n    log: logs/a/b/fit_rhythms.log (check)\n"
    transcript = Transcript(lines=said.splitlines(keepends=True), code=1)
    (error,) = error_lines(transcript)
    assert error.startswith("Error in a/b: fit_rhythms failed. It may have been killed")
    assert failed_studies(transcript) == {"a"}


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
    said = process.communicate()[1]
    assert "Traceback" not in said
    assert said.splitlines()[-1].startswith("Stopped.")
    assert process.returncode != 0


def test_a_closed_pipe_gives_no_traceback(folder):
    reader, writer = os.pipe()
    os.close(reader)
    command = [BIN / "circaflow", "init", "my: matrix.tsv"]
    result = subprocess.run(command, cwd=folder, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")
    assert (folder / "config.yaml").exists()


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
