"""Reading, writing and importing: `python -m benchmarks files`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import run_r, time_call, time_command
from circaflow.simulation import simulate_study, timed_samples
from circaflow.study import read_measurements
from circaflow.tables import write_table


def measure():
    values = simulate_study(20_000, timed_samples(replicates=16)).expression
    with TemporaryDirectory() as folder:
        path = Path(folder) / "matrix.tsv"
        write_table(values, path)
        r = run_r("files.R", ["base"], path)
        timings = [
            time_call(task, call, peer="base R", peer_seconds=r.get(key))
            for task, call, key in [
                ("Read a TSV, 20,000 x 192", lambda: read_measurements(path, "log2"), "read"),
                ("Write it", lambda: write_table(values, path), "write"),
            ]
        ]
    for name in ("__version__", "limorhyde", "dodr", "order"):
        command = [sys.executable, "-c", f"from circaflow import {name}"]
        timings.append(time_command(f"Start Python and import `{name}`", command))
    return timings
