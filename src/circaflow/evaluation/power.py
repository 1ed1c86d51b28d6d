"""How many time points and replicates a study needs, by simulation."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from circaflow.evaluation.simulation import (
    CALL_Q,
    MEASUREMENT_SETTINGS,
    even_samples,
    log2_values,
)
from circaflow.progress import progress
from circaflow.rhythm.limorhyde import limorhyde
from circaflow.simulation import simulate_study

SHIFT_HOURS = 4
# Each question's change of amplitude, as a share of it, and of peak time.
_CHANGES = {"rhythm": (0, 0), "loss": (-1, 0), "halving": (-0.5, 0), "shift": (0, SHIFT_HOURS)}


def power_table(time_points: int, settings: Mapping[str, Any]) -> pd.DataFrame:
    """The share of true genes that the default preset calls at q <= 0.1, and its false share.

    A quarter of genes cycle, at one amplitude in units of the noise, and a quarter of those change.
    `rhythm` is found from the samples of one condition, and the changes from those of two.
    """
    measurement = {key: settings[key] for key in MEASUREMENT_SETTINGS if key in settings}
    cases = list(product(settings["replicates"], settings["amplitudes"], enumerate(_CHANGES)))
    rows = []
    for replicates, amplitude, (number, question) in progress(cases, "Power"):
        samples, (share, shift) = even_samples(time_points, replicates), _CHANGES[question]
        if question == "rhythm":
            samples = samples.iloc[: len(samples) // 2]
        study = simulate_study(
            settings["genes"],
            samples,
            amplitude=amplitude,
            amplitude_change=share * amplitude,
            peak_shift=shift,
            seed=[settings["seed"], time_points, replicates, number],
            **measurement,
        )
        expression = log2_values(study, "library_size" in settings)
        if question == "rhythm":
            table, real = limorhyde(expression, samples).rhythm, study.truth["rhythmic"]
        else:
            table = limorhyde(expression, samples, "condition").differential_rhythm
            real = study.truth["differential"]
        called = table["q"] <= CALL_Q
        scores = called[real].mean(), np.sum(called & ~real) / max(called.sum(), 1)
        rows.append((question, amplitude, time_points, replicates, len(samples), *scores))
    columns = ["question", "amplitude", "time_points", "replicates", "samples"]
    return pd.DataFrame(rows, columns=[*columns, "power", "false_share"])
