"""Error rates of the gene set tests on GSE34018: `python -m benchmarks.enrichment_nulls`.

One null gives the real sets' sizes to random genes. The other keeps the real sets, and with them
the real correlation between genes, but removes every difference between the conditions.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.enrichment import liver
from circaflow import limorhyde
from circaflow.enrichment import match_sets
from circaflow.enrichment.rhythms import differential_sets, phase_sets
from circaflow.rhythm.building import build_model
from circaflow.stats.linear_model import column_space, indicators
from circaflow.study.design import read_design
from circaflow.study.settings import ModelSettings

ROUNDS = 20


def tables(values, samples, preset):
    design = read_design(samples, ModelSettings(preset, "condition"))
    fit = limorhyde(values, samples, "condition", preset=preset)
    return design, build_model(design), fit.rhythm, fit.differential_rhythm


def without_differences(values, samples, rng):
    """A curve for both conditions, plus the real residuals turned at random in their own space."""
    angle = samples["time"].to_numpy() * np.pi / 12
    shared = column_space(np.c_[np.ones(len(angle)), np.cos(angle), np.sin(angle)])
    groups = indicators(pd.factorize(samples["condition"])[0])
    full = column_space(np.hstack([shared * group[:, None] for group in groups.T]))
    noise = values.to_numpy() @ column_space(np.eye(len(angle)) - full @ full.T)
    turn = rng.standard_normal((noise.shape[1], len(angle))) / np.sqrt(noise.shape[1])
    return values * 0 + values.to_numpy() @ shared @ shared.T + noise @ turn


def summary(results):
    table = pd.concat(results, keys=range(len(results)), names=["round"]).reset_index("round")
    calls = (
        (table["q"] <= 0.1).groupby([table["test"], table["round"]]).any().groupby("test").mean()
    )
    rates = {f"p <= {at}": (table["p"] <= at).groupby(table["test"]).mean() for at in (0.05, 0.001)}
    return pd.DataFrame(rates | {"rounds with a call": calls}).map("{:.2%}".format)


def main():
    values, samples, collections = liver()
    real = match_sets(collections, values.index)
    for preset in ("published", "calibrated"):
        rng = np.random.default_rng(1)
        design, model, rhythm, changes = tables(values, samples, preset)
        random_sets, no_difference = [], []
        for _ in range(ROUNDS):
            sets = replace(real, genes=real.genes[rng.permutation(len(values))])
            phases = phase_sets(rhythm, design, sets).query("condition == 'wild-type'")
            tests = differential_sets(values, model, rhythm, changes, sets)
            random_sets.append(
                pd.concat(
                    [t[["test", "p", "q"]] for t in (tests, phases.assign(test="phase_sets"))],
                    ignore_index=True,
                )
            )
            flat = without_differences(values, samples, rng)
            _, *null = tables(flat, samples, preset)
            no_difference.append(differential_sets(flat, *null, real)[["test", "p", "q"]])
        print(f"\n{preset}, random sets\n{summary(random_sets)}")
        print(f"\n{preset}, real sets and no difference\n{summary(no_difference)}", flush=True)


if __name__ == "__main__":
    main()
