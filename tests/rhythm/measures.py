"""Error rates on simulated studies, for the tests and, at a larger size, for the benchmarks."""

import numpy as np
import pandas as pd

from circaflow import limorhyde
from circaflow.simulation import simulate_study, timed_samples
from circaflow.stats import circular
from circaflow.study import Measurements, build_study

LEVELS = (0.05, 0.01, 0.001)


def null_p_values(design, genes, seed, **settings):
    """Analyse one of `simulation.designs`, and gather each test's p-values in a column."""
    study, own = design(genes, seed)
    expression = study.expression
    if expression.max(axis=None) > 100:
        prepared = build_study(Measurements(expression, "counts"), study.samples)
        expression, settings = prepared.expression, settings | {"counts": prepared.counts}
    # With these cutoffs, `published` tests all genes at every step.
    cutoffs = {"rhythm": 1, "amplitude": 0, "differential_rhythm": 1e-300}
    fit = limorhyde(expression, study.samples, cutoffs=cutoffs, **own, **settings)
    first = fit.record["contrasts"][0]
    changes = fit.differential_rhythm.loc[lambda table: table["contrast"] == first]
    levels = fit.differential_expression.loc[lambda table: table["contrast"] == first]
    return pd.DataFrame(
        {
            "rhythm": fit.rhythm["p"],
            "rain": fit.rhythm.get("rain_p", np.nan),
            "differential_rhythm": changes["p"],
            "differential_expression": levels["p"],
            "any_change": changes["p_any_change"],
        }
    )


def labels_against_truth(amplitude: float, seed: int, replicates: int = 2) -> pd.DataFrame:
    """The `truth` and the `label` of each differential call, with five kinds of change planted."""
    # The reference's amplitude and its change, in units of `amplitude`; the shift in hours.
    kinds = {
        "loss": (1, -1, 0),
        "gain": (0, 1, 0),
        "amplitude": (1, 1, 0),
        "phase": (1, 0, 6),
        "both": (1, 1, 6),
    }
    base, change, shift = np.array(list(kinds.values()), float).T
    samples = timed_samples(replicates=replicates)
    truth = simulate_study(
        amplitude=amplitude, amplitude_change=amplitude * change, peak_shift=shift, seed=seed
    ).truth
    differs = truth["differential"]
    truth.loc[differs, "amplitude"] *= np.resize(base, differs.sum())
    study = simulate_study(truth, samples, seed=[seed, 1])
    table = limorhyde(study.expression, samples, "condition").differential_rhythm
    planted = np.where(differs, np.resize(list(kinds), len(truth)), "none")
    return pd.DataFrame({"truth": planted, "label": table["change"]})[table["significant"]]


def interval_coverage(amplitude: float, seed: int) -> dict[str, float]:
    """The share of true amplitudes and peak times inside their 95% intervals."""
    samples = timed_samples(conditions=["only"])
    study = simulate_study(samples=samples, rhythmic=1, amplitude=amplitude, seed=seed)
    fit, truth = limorhyde(study.expression, samples).rhythm, study.truth
    width = circular.wrap(fit["peak_time_ci_high"] - fit["peak_time_ci_low"])
    outside = circular.wrap(truth["peak_time"] - fit["peak_time_ci_low"]) > width
    inside = truth["amplitude"].between(fit["amplitude_ci_low"], fit["amplitude_ci_high"])
    return {"amplitude": float(inside.mean()), "peak_time": float(1 - outside.mean())}
