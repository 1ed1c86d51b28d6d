"""Both methods on simulated data sets, scored against the truth (Singer and Hughey 2019)."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from circaflow.progress import progress
from circaflow.rhythm.building import build_model
from circaflow.rhythm.calls import call_genes
from circaflow.rhythm.dodr.comparison import METHODS, call_dodr, fit_dodr
from circaflow.rhythm.fitting import fit_rhythms
from circaflow.simulation import SimulatedStudy, timed_samples
from circaflow.simulation.paper import CELL, paper_study
from circaflow.stats.counts import effective_library_sizes, log_cpm
from circaflow.study.design import read_design
from circaflow.study.settings import ModelSettings

MEASUREMENT_SETTINGS = ("waveform", "outliers", "library_size")
DETECTION_P = 0.01
CALL_Q = 0.1
FDR_CUTOFFS = (0.01, 0.05, 0.1, 0.2)
NULL_LEVELS = (0.0001, 0.001, 0.01, *np.linspace(0.05, 1, 20).round(2))


def even_samples(time_points: int, replicates: int) -> pd.DataFrame:
    return timed_samples(np.arange(time_points) * 24 / time_points, replicates)


def log2_values(study: SimulatedStudy, are_counts: bool) -> pd.DataFrame:
    if not are_counts:
        return study.expression
    counts = study.expression.to_numpy()
    values = log_cpm(counts, effective_library_sizes(counts))
    return pd.DataFrame(values, study.expression.index, study.expression.columns)


def score_data_sets(numbers: Iterable[int], settings: Mapping[str, Any]) -> pd.DataFrame:
    """Simulate and analyse data sets, each seeded by its number. A row is a gene in one preset."""
    samples = even_samples(settings["time_points"], settings["replicates"])
    measurement = {key: settings[key] for key in MEASUREMENT_SETTINGS if key in settings}
    tables = []
    for number in progress(list(numbers), "Simulations"):
        study = paper_study(settings["genes"], samples, [settings["seed"], number], **measurement)
        expression = log2_values(study, "library_size" in settings)
        truth = study.truth[["rhythmic", "differential", *CELL]].assign(data_set=number)
        for preset in dict.fromkeys(settings["presets"]):
            model = ModelSettings(preset, ["condition"], seed=settings["seed"])
            tables.append(truth.join(_analyse(expression, samples, model)).assign(preset=preset))
    return pd.concat(tables, ignore_index=True)


def _analyse(
    expression: pd.DataFrame, samples: pd.DataFrame, settings: ModelSettings
) -> pd.DataFrame:
    """Each method's p-value for every gene, and the q-values that the preset would report."""
    design = read_design(samples, settings)
    fit = fit_rhythms(expression, design)
    results = call_genes(fit, {"rhythm": CALL_Q})
    dodr = fit_dodr(expression, build_model(design))
    (interaction,) = fit.contrasts.values()
    columns = {
        "rhythm_q": results.rhythm["q"],
        "limorhyde_p": interaction["p"],
        "limorhyde_q": results.differential_rhythm["q"],
        "dodr_p": dodr["p"],
        "dodr_q": call_dodr(dodr, fit, CALL_Q)["q"],
    }
    return pd.DataFrame(columns)


def area_under_curve(positives: np.ndarray, sorted_negatives: np.ndarray) -> float:
    """The chance that a positive has a smaller p-value than a negative, ties counting half.

    >>> area_under_curve(np.array([0.1, 0.5]), np.array([0.3, 0.5]))
    0.625
    """
    below = np.searchsorted(sorted_negatives, positives, "left")
    up_to = np.searchsorted(sorted_negatives, positives, "right")
    return float(1 - np.mean(below + up_to) / (2 * len(sorted_negatives)))


def detection(genes: pd.DataFrame) -> pd.DataFrame:
    """For each cell: the AUC against unchanged rhythmic genes, and the share with p <= 0.01."""
    rows = []
    for preset, part in genes[genes["rhythmic"]].groupby("preset"):
        for method in METHODS:
            p = part[f"{method}_p"].fillna(1)
            unchanged = np.sort(p[~part["differential"]])
            for cell, members in part[part["differential"]].groupby(CELL):
                own = p[members.index].to_numpy()
                scores = area_under_curve(own, unchanged), np.mean(own <= DETECTION_P)
                rows.append((preset, method, *cell, len(own), *scores))
    columns = ["preset", "method", *CELL, "genes", "auc", "true_positive_rate"]
    table = pd.DataFrame(rows, columns=columns)
    is_lost = table["amplitude_change"] == -2 * table["mean_amplitude"]
    return table.assign(peak_shift=table["peak_shift"].mask(is_lost))


def null_distribution(genes: pd.DataFrame) -> pd.DataFrame:
    """The share of unchanged genes with p at or below each level, which should be that level."""
    rows = []
    for (preset, rhythmic), part in genes[~genes["differential"]].groupby(["preset", "rhythmic"]):
        for method in METHODS:
            p = part[f"{method}_p"].dropna()
            kind = "rhythmic" if rhythmic else "not_rhythmic"
            rows += [(preset, method, kind, len(p), at, np.mean(p <= at)) for at in NULL_LEVELS]
    return pd.DataFrame(rows, columns=["preset", "method", "kind", "genes", "p", "share"])


def false_discoveries(genes: pd.DataFrame) -> pd.DataFrame:
    """For each test and cutoff, means over data sets: calls, their false share, and power."""
    rows = []
    truths = {"rhythm": "rhythmic"} | dict.fromkeys(METHODS, "differential")
    for preset, part in genes.groupby("preset"):
        for method, truth in truths.items():
            for cutoff in FDR_CUTOFFS:
                called, real = part[f"{method}_q"] <= cutoff, part[truth]
                tally = pd.DataFrame({"calls": called, "true": called & real, "real": real})
                calls, true, total = tally.groupby(part["data_set"]).sum().to_numpy().T
                false_share = np.mean((calls - true) / np.maximum(calls, 1))
                rows.append(
                    (preset, method, cutoff, calls.mean(), false_share, np.mean(true / total))
                )
    columns = ["preset", "method", "cutoff", "calls", "false_discovery_rate", "power"]
    return pd.DataFrame(rows, columns=columns)
