"""False alarms and found faults of the sample checks: `python -m benchmarks.report_checks`."""

from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.timing import SHARED
from circaflow.annotation import best_rows, main_names
from circaflow.ordering import atlas_prior
from circaflow.quality import check_samples
from circaflow.quality.studies import check_study
from circaflow.simulation.study import simulate_study, timed_samples
from circaflow.stats import circular
from circaflow.study import Measurements, build_study
from circaflow.study.design import read_design
from circaflow.study.settings import ModelSettings

TRIALS = 20
CONDITION = {"condition": "condition"}
STUDIES = {
    "mouse_liver_gse11923": ("log2", {}),
    "mouse_liver_hfd_gse108688": ("counts", CONDITION),
    "mouse_liver_gse34018": ("log2", CONDITION),
    "mouse_liver_gse36916": ("linear", {}),
    "human_muscle_gse129843": ("linear", CONDITION | {"subject": "subject"}),
    "human_cortex_gse71620": ("log2", {}),
}


def load(name, scale):
    folder = SHARED / "data" / name
    values, samples, *genes = (
        pd.read_csv(path, sep="\t", index_col=0).rename(index=str)
        for path in (folder / "expression.tsv.gz", folder / "samples.tsv", *folder.glob("genes*"))
    )
    study = build_study(Measurements(values, scale, *genes), samples)
    return replace(study, counts=None)


def pairs(study, settings):
    """The pairs of samples that each kind of swap can exchange."""
    time = study.samples["time"].to_numpy(float)
    gap = np.abs(circular.difference(time[:, None], time))
    groups = study.samples["condition"].to_numpy() if settings else np.zeros(len(time))
    same = groups[:, None] == groups
    kinds = {"3 to 5 h": same & (gap >= 3) & (gap <= 5), "7 to 12 h": same & (gap >= 7)}
    return {kind: np.argwhere(mask) for kind, mask in (kinds | {"condition": ~same}).items()}


def swaps_found(name, scale, settings):
    """For each kind: the share of swaps with one partner flagged, both, and an innocent sample."""
    study, rng = load(name, scale), np.random.default_rng(1)
    names = study.samples.index
    design = read_design(study.samples, ModelSettings(**settings))
    before = check_study(study, design).flagged
    row = {"study": name, "samples": len(names), "as given": dict(before["status"].value_counts())}
    for kind, candidates in pairs(study, settings).items():
        outcomes = []
        for pair in rng.choice(candidates, TRIALS) if len(candidates) else []:
            order = np.arange(len(names))
            order[pair] = pair[::-1]
            swapped = replace(
                study, expression=study.expression.iloc[:, order].set_axis(names, axis=1)
            )
            flagged = check_study(swapped, design).flagged.query("status != 'outlier'").index
            is_swapped = flagged.isin(names[pair])
            outcomes.append([is_swapped.any(), is_swapped.sum() == 2, not is_swapped.all()])
        row[kind] = "{:.0%}, {:.0%}, {:.0%}".format(*np.mean(outcomes, axis=0)) if outcomes else ""
    return row


def false_alarms(count=200):
    """How many clean simulated studies get any flag, over a range of designs and signals."""
    alarms = 0
    for seed in range(count):
        study = simulate_study(
            2000,
            timed_samples(replicates=1 + seed % 4),
            amplitude=(0, 0.2, 0.5, 1, 2)[seed % 5],
            noise_spread=0.4,
            missing=0.05 * (seed % 3 == 0),
            seed=seed,
        )
        samples = study.samples
        alarms += (
            len(check_samples(study.expression, samples["time"], samples["condition"]).flagged) > 0
        )
    return f"{alarms} of {count} clean simulated studies have a flag."


def panel_alarms(name, scale, settings, count=40):
    """How many panels of 6 to 30 clock-controlled genes of a clean study get a false swap."""
    study, rng = load(name, scale), np.random.default_rng(1)
    design = read_design(study.samples, ModelSettings(**settings))
    names = main_names(study.expression.index, study.genes["symbol"])
    known = list(best_rows(study.expression, names, atlas_prior().index[:40]))
    alarms = 0
    for _ in range(count):
        rows = rng.choice(known, min(rng.integers(6, 31), len(known)), replace=False)
        panel = replace(study, expression=study.expression.iloc[rows], genes=study.genes.iloc[rows])
        alarms += check_study(panel, design).table["status"].str.endswith("mismatch").any()
    return f"{name}: {alarms} of {count} small panels have a false swap."


if __name__ == "__main__":
    with threadpool_limits(1):
        print(false_alarms())
        for name, settings in list(STUDIES.items())[:4]:
            print(panel_alarms(name, *settings))
        rows = [swaps_found(name, *settings) for name, settings in STUDIES.items()]
    print(pd.DataFrame(rows).to_string(index=False))
