"""RAIN, the linear-model core and LimoRhyde beside R: `python -m benchmarks rhythm`."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import circaflow
from benchmarks.timing import run_r, time_call
from circaflow.rhythm.rain import calibrated
from circaflow.simulation import simulate_study, timed_samples
from circaflow.stats.block_correlation import consensus_correlation
from circaflow.stats.counts import effective_library_sizes, voom
from circaflow.stats.empirical_bayes import moderate
from circaflow.stats.linear_model import fit_linear_model
from circaflow.tables import write_table

GENES = 17_143


def cold_rain(expression, time):
    calibrated._null_scores.cache_clear()
    return circaflow.rain(expression, time)


def with_gaps(samples, **settings):
    expression = simulate_study(3000, samples, missing=0.05).expression
    return lambda: circaflow.limorhyde(expression, samples, "condition", **settings)


def many_conditions(count):
    return with_gaps(timed_samples(conditions=[f"group{number}" for number in range(count)]))


def many_batches(count):
    samples = timed_samples(replicates=count // 2)
    numbers = np.random.default_rng(1).permutation(len(samples)) % count
    return with_gaps(samples.assign(batch=[f"batch{n}" for n in numbers]), covariates=["batch"])


def measure():
    study = simulate_study(GENES, noise_spread=0.3)
    gapped = simulate_study(GENES, noise_spread=0.3, missing=0.05).expression
    counts = simulate_study(GENES, noise=0.2, library_size=2e7).expression
    deep = simulate_study(20_000, timed_samples(replicates=25, conditions=["only"]))
    values, samples = study.expression, study.samples
    time, changed = samples["time"], (samples["condition"] == "knockout").to_numpy(float)
    waves = np.c_[np.cos(time * np.pi / 12), np.sin(time * np.pi / 12)]
    design = np.c_[np.ones(24), changed, waves, changed[:, None] * waves]
    block = (np.arange(24) % 2 + 2 * changed).astype(int)
    with TemporaryDirectory() as folder:
        frames = {"values": values, "gapped": gapped, "counts": counts}
        for name, frame in {**frames, "design": pd.DataFrame(design, samples.index)}.items():
            write_table(frame, Path(folder) / f"{name}.tsv")
        r = run_r("rhythm.R", ["rain", "limma", "edgeR"], folder)

    def limma(matrix, weights=None, **options):
        fit = fit_linear_model(np.asarray(matrix), design, weights)
        return moderate(fit, **options).test(np.eye(6)[4:]).p

    def with_voom():
        reads = counts.to_numpy()
        return limma(*voom(reads, effective_library_sizes(reads), design), trend=False)

    def published_rain(matrix):
        return circaflow.rain(matrix.iloc[:, :12], time, calibrated=False)

    def limorhyde(matrix=values, **settings):
        calibrated._null_scores.cache_clear()
        return circaflow.limorhyde(matrix, samples, "condition", **settings)

    tasks = [
        ("RAIN, published, 17,143 x 12", lambda: published_rain(values), "rain"),
        ("The same, 5% missing", lambda: published_rain(gapped), "rain gapped"),
        ("RAIN, calibrated, cold", lambda: cold_rain(values.iloc[:, :12], time), "rain"),
        ("The same, 5% missing", lambda: cold_rain(gapped.iloc[:, :12], time), "rain gapped"),
        (
            "RAIN, calibrated, cold, 20,000 genes at 6 x 25 (R: 10 genes at 6 x 10)",
            lambda: cold_rain(deep.expression, deep.samples["time"]),
            "rain 6 x 10",
        ),
        ("Fit, trend and moderated F, 17,143 x 24", lambda: limma(values), "limma"),
        ("The same, robust", lambda: limma(values, robust=True), "limma robust"),
        ("The same, 5% missing", lambda: limma(gapped), "limma gapped"),
        ("TMM, voom and moderated F", with_voom, "voom"),
        (
            "Consensus correlation",
            lambda: consensus_correlation(values.to_numpy(), design, block),
            "block",
        ),
        ("`limorhyde`, published, all tables", lambda: limorhyde(preset="published"), ""),
        ("`limorhyde`, calibrated, all tables", limorhyde, ""),
        ("The same, 5% missing", lambda: limorhyde(gapped), ""),
        ("The same, 3,000 genes, 30 conditions", many_conditions(30), ""),
        ("The same, 60 conditions", many_conditions(60), ""),
        ("The same, 2 conditions in 50 batches of 6", many_batches(50), ""),
        ("The same, 100 batches", many_batches(100), ""),
        ("`limorhyde`, counts", lambda: limorhyde(np.log2(counts + 1), counts=counts), ""),
        ("`limorhyde`, spline of 5 knots", lambda: limorhyde(spline_knots=5), ""),
    ]
    return [
        time_call(
            task, call, peer="R rain" if "rain" in key else "R limma", peer_seconds=r.get(key)
        )
        for task, call, key in tasks
    ]
