"""The simulation of Singer and Hughey (2019), on a grid of our own: the paper omits its values."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from circaflow.simulation.study import SimulatedStudy, draw_truth, simulate_study

# Amplitudes are in units of the noise's SD, and shifts in hours.
MEAN_AMPLITUDES = (0.5, 1.0, 1.5, 2.0)
AMPLITUDE_STEP = 1.0
PEAK_SHIFTS = (0.0, 2.0, 4.0, 6.0, 8.0, 10.0, 12.0)
RHYTHMIC_SHARE = DIFFERENTIAL_SHARE = 0.25
CELL = ["mean_amplitude", "amplitude_change", "peak_shift"]


def grid() -> pd.DataFrame:
    """The 70 ways in which a rhythm changes. The second condition is weaker or later, or both.

    Where the amplitude falls by twice its mean, no rhythm is left to shift: that is one cell.

    >>> len(grid())
    70
    """
    cells = [
        (mean, 0.0 - fall, shift)
        for mean in MEAN_AMPLITUDES
        for fall in np.arange(0, 2 * mean + AMPLITUDE_STEP / 2, AMPLITUDE_STEP)
        for shift in (PEAK_SHIFTS if fall < 2 * mean else [0.0])
        if fall or shift
    ]
    return pd.DataFrame(cells, columns=CELL)


def paper_study(
    genes: int, samples: pd.DataFrame, seed: Sequence[int], **measurement: Any
) -> SimulatedStudy:
    """One data set, whose differential genes take the cells of the grid in turn.

    Rhythmic genes that do not change take the mean amplitudes in turn. `measurement` is passed to
    `simulate_study`.
    """
    mean, change, shift = grid().to_numpy().T
    rng = np.random.default_rng([*seed, 0])
    truth = draw_truth(
        rng, genes, RHYTHMIC_SHARE, DIFFERENTIAL_SHARE, MEAN_AMPLITUDES, change, shift
    )
    truth["mean_amplitude"] = truth["amplitude"].mask(truth["differential"], np.resize(mean, genes))
    truth["amplitude"] = truth["mean_amplitude"] - truth["amplitude_change"] / 2
    return simulate_study(truth, samples, seed=[*seed, 1], **measurement)
