"""The report's time, memory, size and speed in a browser: `python -m benchmarks.report [large]`.

Each step runs in a process of its own, so that imports count and the peak memory is its own.
"""

import json
import shutil
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.timing import ONE_THREAD, ROOT, Timing, print_timings, time_command

# Genes, samples, conditions and the share of missing values.
SIZES = [(20_000, 48, 2, 0), (20_000, 48, 2, 0.05), (20_000, 48, 8, 0), (200_000, 48, 2, 0)]
LARGE_SIZES = [(60_000, 2_004, 2, 0)]
TABLES = ("rhythm", "differential_rhythm", "differential_expression")


def analyse(folder, genes, samples, conditions, missing):
    """Write what the rules before the report would have written."""
    from circaflow.rhythm.calls import call_genes
    from circaflow.rhythm.fitting import fit_rhythms, save_fit
    from circaflow.rhythm.settings import ModelSettings
    from circaflow.simulation.study import simulate_study, timed_samples
    from circaflow.study import Measurements, build_study, save_study
    from circaflow.tables import write_json, write_table
    from circaflow.workflow.project import Project
    from circaflow.workflow.provenance import run_record

    names = [f"group{number}" for number in range(conditions)]
    sheet = timed_samples(replicates=samples // 6 // conditions, conditions=names)
    expression = simulate_study(genes, sheet, noise=0.6, missing=missing).expression
    symbols = pd.DataFrame({"symbol": expression.index.str.title()}, expression.index)
    study = build_study(Measurements(expression, "log2", symbols), sheet)
    config = {"expression": "simulated", "scale": "log2", "condition": "condition"}
    settings = Project({"studies": {"study": config}}, ROOT, str).settings("study")
    fit = fit_rhythms(study.expression, study.samples, ModelSettings.from_config(settings))
    save_study(study, folder / "study.npz")
    save_fit(fit, folder / "fit.npz")
    write_json(run_record(settings, study.record | {"sha256": {}}), folder / "run.json")
    results = call_genes(fit)
    for name in TABLES:
        write_table(study.gene_table(getattr(results, name)), folder / f"{name}.tsv")


def check(folder):
    from circaflow.quality import save_quality
    from circaflow.report.checks import check_study
    from circaflow.study import load_study

    settings = json.loads((folder / "run.json").read_text())["settings"]
    save_quality(check_study(load_study(folder / "study.npz"), settings), folder / "quality.npz")


def write(folder):
    from circaflow.report.analysis import load_analysis
    from circaflow.report.page import build_report

    files = {path.stem: path for path in folder.iterdir()}
    analysis = load_analysis("study", files, [files[name] for name in TABLES])
    build_report(analysis).write(folder / "report.html", folder / "figures")


def time_step(task, step, folder, *arguments):
    code = f"from benchmarks.report import *; {step.__name__}(Path({str(folder)!r}), *{arguments})"
    one_thread = [f"{name}={value}" for name, value in ONE_THREAD.items()]
    return time_command(task, ["env", *one_thread, sys.executable, "-c", code])


def browse(path):
    """The best of three: seconds to draw the page, to search, and to show a gene."""
    from playwright.sync_api import sync_playwright

    timed = "() => {{ const t = performance.now(); {}; document.body.offsetHeight; "
    timed += "return (performance.now() - t) / 1000 }}"
    search = "search.value = 'gene012'; search.dispatchEvent(new Event('input'))"
    click = "document.querySelector('#gene-table tbody tr:last-child').click()"
    runs = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(3):
            page, start = browser.new_page(offline=True), time.perf_counter()
            page.goto(path.as_uri())
            page.evaluate("new Promise(requestAnimationFrame)")
            opened = time.perf_counter() - start
            runs.append([opened, *(page.evaluate(timed.format(act)) for act in (search, click))])
            page.close()
    return pd.DataFrame(runs, columns=["open it", "first search", "show a gene"]).min().to_dict()


def time_report(genes, samples, conditions, missing):
    study = f"{genes:,} x {samples:,}, {conditions} conditions" + ", 5% missing" * bool(missing)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        time_step("", analyse, folder, genes, samples, conditions, missing)
        checked = time_step(f"Sample checks, {study}", check, folder)
        written = time_step("", write, folder)
        size = (folder / "report.html").stat().st_size / 1e6
        browsed = browse(folder / "report.html") if shutil.which("chromium") else {}
    return [
        checked,
        replace(written, task=f"Its report, of {size:.1f} MB"),
        *(Timing(f"In Chromium: {task}", seconds) for task, seconds in browsed.items()),
    ]


def measure(sizes=SIZES):
    return [timing for size in sizes for timing in time_report(*size)]


if __name__ == "__main__":
    print_timings(measure(LARGE_SIZES if "large" in sys.argv else SIZES))
