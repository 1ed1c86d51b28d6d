"""Whole runs through Snakemake, start-up included: `python -m benchmarks workflow`."""

from tempfile import TemporaryDirectory

import yaml

from benchmarks.timing import ROOT, SHARED, run_r, time_workflow

TABLES = [
    f"results/study/{name}.tsv"
    for name in ("rhythm", "differential_rhythm", "differential_expression")
]


def measure():
    simulation = yaml.safe_load((ROOT / "config" / "simulation.yaml").read_text())
    timings = [
        time_workflow("The demo, with its report", None),
        time_workflow("The paper's simulation in both presets, and the power table", simulation),
    ]
    data = SHARED / "data" / "mouse_liver_gse34018"
    if not data.is_dir():
        return timings
    study = {path.name.partition(".")[0]: str(path) for path in data.iterdir()}
    study |= {"scale": "log2", "condition": "condition"}
    r_seconds = run_r("workflow.R", ["rain", "limma"], data).get("all")
    published = {"preset": "published", "studies": {"study": study}}
    task = "GSE34018, published, to the three tables"
    timings.append(time_workflow(task, published, *TABLES, peer="R script", peer_seconds=r_seconds))
    with TemporaryDirectory() as folder:
        for task, changes, targets in [
            ("GSE34018, calibrated, to the three tables", {}, TABLES),
            ("Then the report", {}, []),
            ("Again, with nothing changed", {}, []),
            ("The tables again, with another cutoff", {"cutoffs": {"rhythm": 0.05}}, TABLES),
        ]:
            config = {"studies": {"study": study | changes}}
            timings.append(time_workflow(task, config, *targets, folder=folder))
    return timings
