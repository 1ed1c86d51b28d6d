"""DODR beside R, and the benchmarks that rest on it: `python -m benchmarks.dodr`."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import circaflow
from benchmarks.timing import SHARED, print_timings, run_r, time_call, time_workflow
from circaflow.evaluation.simulation import even_samples
from circaflow.simulation import simulate_study
from circaflow.tables import write_table

LIVER = SHARED / "data" / "mouse_liver_gse34018"
R_GENES = 200  # R takes one gene at a time, so its time is scaled up from these


def read(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def rhythmic_liver():
    """The genes of GSE34018 that the paper's workflow gives to DODR, and R's p-values for them."""
    p = read(SHARED / "reference" / "gse34018" / "expected.tsv.gz")["dodr_p"].dropna()
    return read(LIVER / "expression.tsv.gz").loc[p.index], read(LIVER / "samples.tsv"), p


def liver_config(preset, **keys):
    study = {
        name: str(next(LIVER.glob(f"{name}.*"))) for name in ("expression", "samples", "genes")
    }
    study |= {"scale": "log2", "condition": "condition", "reference": "wild-type"}
    return {"preset": preset, "studies": {"liver": study | keys}}


def library_timings():
    simulated = {
        "6,000 x 24, 5% missing": simulate_study(6000, missing=0.05),
        "6,000 x 48": simulate_study(6000, even_samples(12, 2)),
        "6,000 x 240": simulate_study(6000, even_samples(12, 10)),
        "600 x 2,400": simulate_study(600, even_samples(24, 50)),
    }
    cases = [(name, study.expression, study.samples, R_GENES) for name, study in simulated.items()]
    if LIVER.is_dir():
        cases.insert(0, ("GSE34018, 6,397 x 24", *rhythmic_liver()[:2], 5 * R_GENES))
    with TemporaryDirectory() as folder:
        for number, (_, values, samples, share) in enumerate(cases):
            write_table(values.iloc[:share], Path(folder) / f"{number}.tsv")
            write_table(samples, Path(folder) / f"{number}.samples.tsv")
        r = run_r("dodr.R", ["DODR"], folder)
    timings = []
    for test, label in (("robustDODR", "Robust DODR"), ("HANOVA", "Harmonic ANOVA")):
        for number, (name, values, samples, share) in enumerate(cases):
            design = samples["time"], samples["condition"]
            call = partial(circaflow.dodr, values, *design, robust=test == "robustDODR")
            peer = r[f"{number} {test}"] * len(values) / share if r else None
            timings.append(time_call(f"{label}, {name}", call, peer="R DODR", peer_seconds=peer))
    return timings


def measure():
    timings = library_timings()
    if LIVER.is_dir():
        r_once = timings[0].peer_seconds
        for preset in ("published", "calibrated"):
            config = liver_config(
                preset, analyses=["rhythm", "differential", "dodr", "permutation"]
            )
            peer = 51 * r_once if r_once and preset == "published" else None
            task = f"GSE34018 with 50 permutations, {preset}, through Snakemake"
            timings.append(time_workflow(task, config, peer="R DODR x 51", peer_seconds=peer))
    return timings


if __name__ == "__main__":
    print_timings(measure())
