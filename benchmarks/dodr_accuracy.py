"""DODR's distance from R's answers, and its null rates: `python -m benchmarks.dodr_accuracy`."""

from dataclasses import replace

import numpy as np

import circaflow
from benchmarks.dodr import read, rhythmic_liver
from benchmarks.timing import SHARED
from circaflow.errors import InputError
from circaflow.evaluation.simulation import even_samples, log2_values
from circaflow.rhythm.building import build_model
from circaflow.rhythm.dodr.comparison import fit_dodr
from circaflow.simulation import simulate_study
from circaflow.simulation.designs import NOISE_DESIGNS, TRAP_DESIGNS
from circaflow.study.design import read_design
from circaflow.study.settings import ModelSettings

GENES = 20_000
LEVELS = (0.05, 0.001)


def distances_from_r():
    cases = {"GSE34018": (*rhythmic_liver(), None)}
    for name in ("t6x2", "t12x2", "uneven", "outliers"):
        parts = ("expression", "samples", "expected")
        values, samples, r = (
            read(SHARED / f"reference/synthetic/dodr_{name}.{p}.tsv") for p in parts
        )
        cases[name] = values, samples, r["robust_p"], r["hanova_p"]
    print("| Data | Robust: median | 95th percentile | Largest | Harmonic ANOVA: largest |")
    for name, (values, samples, robust, anova) in cases.items():
        design = values, samples["time"], samples["condition"]
        gap = np.abs(np.log10(circaflow.dodr(*design, calibrated=False)["p"] / robust)).quantile(
            [0.5, 0.95, 1]
        )
        other = (
            np.abs(
                np.log10(circaflow.dodr(*design, robust=False, calibrated=False)["p"] / anova)
            ).max()
            if anova is not None
            else np.nan
        )
        print(f"| {name} | {' | '.join(f'{value:.2g}' for value in (*gap, other))} |")


def null_cases():
    for time_points, replicates in ((4, 1), (4, 2), (12, 2), (12, 6)):
        study = simulate_study(GENES, even_samples(time_points, replicates), differential=0)
        yield f"{time_points} times x {replicates}", study, {"condition": "condition"}
    for name, make in (NOISE_DESIGNS | TRAP_DESIGNS).items():
        study, settings = make(GENES, 1)
        yield name, replace(study, expression=log2_values(study, name == "counts")), settings


def null_rates():
    print(f"\n| Design | Share with p <= {LEVELS}: published | calibrated | calibrated ANOVA |")
    for name, study, settings in null_cases():
        cells = []
        try:
            for preset, columns in (("published", ["p"]), ("calibrated", ["p", "anova_p"])):
                model = build_model(read_design(study.samples, ModelSettings(preset, **settings)))
                for _, p in fit_dodr(study.expression, model)[columns].items():
                    cells.append(", ".join(f"{np.mean(p.dropna() <= at):.2%}" for at in LEVELS))
        except InputError:
            cells.append("refused")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    if SHARED.is_dir():
        distances_from_r()
    null_rates()
