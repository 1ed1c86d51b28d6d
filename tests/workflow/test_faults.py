"""Runs that are killed, or that run out of disk, end in a clean run's results after a rerun."""

import os
import resource
import signal
import subprocess
import sys
import time

import pytest
import yaml

from circaflow.simulation import simulate_study
from circaflow.tables import write_table

CONFIG = {"studies": {"a": {"expression": "matrix.tsv", "scale": "log2", "condition": "condition"}}}
COMMAND = [sys.executable, "-c", "from circaflow.launcher import main; main()", "run", "-c1"]


def new_project(folder):
    write_table(simulate_study(3000, amplitude=2).expression, folder / "matrix.tsv")
    (folder / "config.yaml").write_text(yaml.safe_dump(CONFIG))
    return folder


def contents(folder):
    paths = [folder / "matrix.tsv", *(folder / "results").rglob("*.tsv")]
    return {path.relative_to(folder): path.read_bytes() for path in paths if path.name[0] != "."}


def finish(folder, **options):
    return subprocess.run(COMMAND, cwd=folder, capture_output=True, text=True, **options)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = new_project(tmp_path_factory.mktemp("clean"))
    assert finish(folder).returncode == 0
    return contents(folder)


def test_killed_in_each_stage(clean, tmp_path):
    folder = new_project(tmp_path)
    for stage in ("prepare_study", "fit_rhythms", "call_differences"):
        process = subprocess.Popen(
            COMMAND, cwd=folder, stderr=subprocess.DEVNULL, start_new_session=True
        )
        while not (folder / "logs" / "a" / f"{stage}.log").exists():
            assert process.poll() is None, stage
            time.sleep(0.002)
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        assert contents(folder).items() <= clean.items()
        subprocess.run([*COMMAND, "--unlock"], cwd=folder, capture_output=True, check=True)
    result = finish(folder)
    assert result.returncode == 0, result.stderr
    assert contents(folder) == clean


def test_no_room_to_write(clean, tmp_path):
    folder = new_project(tmp_path)
    result = finish(
        folder, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (800_000,) * 2)
    )
    assert result.returncode != 0
    assert "The disk is full" in result.stderr
    assert "Traceback" not in result.stderr
    assert contents(folder).items() < clean.items()
    assert finish(folder).returncode == 0
    assert contents(folder) == clean
