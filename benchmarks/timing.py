"""Timing our calls and the peers', and printing the result."""

import os
import shutil
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from threadpoolctl import threadpool_limits

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

_PROBE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=sys.stderr, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@dataclass
class Timing:
    task: str
    seconds: float
    peak_mb: float | None = None
    peer: str = ""
    peer_seconds: float | None = None


def time_call(task: str, call: Callable[[], object], repeats: int = 3, **peer) -> Timing:
    """The least CPU time of `call` on one core, and the most memory that it allocated."""
    times = []
    with threadpool_limits(1):
        for _ in range(repeats):
            start = time.process_time()
            call()
            times.append(time.process_time() - start)
        tracemalloc.start()
        call()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return Timing(task, min(times), peak / 1e6, **peer)


def time_command(task: str, command: list, **peer) -> Timing:
    """The wall time of a command, and the peak memory of its largest process."""
    # A child inherits its parent's peak memory, so a small process stands between us and it.
    probe = [sys.executable, "-S", "-c", _PROBE, *map(str, command)]
    result = subprocess.run(probe, capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(result.stderr[-3000:])
    seconds, kilobytes = map(float, result.stdout.split())
    return Timing(task, seconds, kilobytes * 1024 / 1e6, **peer)


def time_workflow(task: str, config: dict | None, *arguments, folder=None, **peer) -> Timing:
    """Run Snakemake on two cores, in a new folder unless one is given."""
    with TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "snakemake", *arguments, "--cores", 2]
        command += ["--snakefile", ROOT / "Snakefile", "--directory", folder or scratch]
        if config is not None:
            path = Path(scratch) / "config.yaml"
            path.write_text(yaml.safe_dump(config))
            command += ["--configfile", path]
        return time_command(task, command, **peer)


def run_r(script: str, packages: list[str], *arguments) -> dict[str, float]:
    """Run a driver that prints `name<TAB>seconds` lines. Empty if R or a package is missing."""
    loads = "; ".join(f"library({name})" for name in packages)
    if (
        not shutil.which("Rscript")
        or subprocess.run(["Rscript", "-e", loads], capture_output=True).returncode
    ):
        return {}
    command = ["Rscript", Path(__file__).parent / script, *map(str, arguments)]
    result = subprocess.run(
        command, stdout=subprocess.PIPE, text=True, check=True, env=os.environ | ONE_THREAD
    )
    rows = [line.split("\t") for line in result.stdout.splitlines() if "\t" in line]
    return {name.strip(): float(seconds) for name, seconds in rows}


def print_timings(timings: list[Timing]) -> None:
    print("| Task | Seconds | Peak MB | Peer | Its seconds | Ratio |\n|---|--:|--:|---|--:|--:|")
    for row in timings:
        memory = "" if row.peak_mb is None else f"{row.peak_mb:,.0f}"
        peer = "| |"
        if row.peer_seconds is not None:
            ratio = row.peer_seconds / row.seconds
            peer = f"{row.peer} | {row.peer_seconds:.3g} | {ratio:,.{0 if ratio > 20 else 1}f}"
        print(f"| {row.task} | {row.seconds:.3g} | {memory} | {peer} |", flush=True)
