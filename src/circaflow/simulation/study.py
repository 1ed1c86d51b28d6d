"""The simulator: genes with known rhythms, measured in a given set of samples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from circaflow.simulation.waveforms import WAVEFORMS
from circaflow.stats import circular


@dataclass(frozen=True)
class SimulatedStudy:
    """`expression` is log2, or counts if a library size was given. `truth` has a row a gene."""

    expression: pd.DataFrame
    samples: pd.DataFrame
    truth: pd.DataFrame


def timed_samples(
    times: ArrayLike = (0, 4, 8, 12, 16, 20),
    replicates: int | Sequence[int] = 2,
    conditions: Sequence[str] = ("wild-type", "knockout"),
) -> pd.DataFrame:
    """Lay out a time course. `replicates` may give one number for each condition."""
    counts = np.broadcast_to(replicates, len(conditions))
    rows = [
        (f"{condition}_ZT{time:g}_rep{replicate + 1}", float(time), condition)
        for condition, count in zip(conditions, counts, strict=True)
        for time in np.asarray(times)
        for replicate in range(count)
    ]
    return pd.DataFrame(rows, columns=["sample", "time", "condition"]).set_index("sample")


def draw_truth(
    rng: np.random.Generator,
    genes: int,
    rhythmic: float,
    differential: float,
    amplitude: ArrayLike,
    amplitude_change: ArrayLike,
    peak_shift: ArrayLike,
    period: float = 24,
) -> pd.DataFrame:
    """Make the first genes rhythmic, and the first of those differential.

    `amplitude`, `amplitude_change` and `peak_shift` are repeated along the genes that they
    apply to. The amplitude is the reference condition's.
    """
    position = np.arange(genes)
    is_rhythmic = position < round(genes * rhythmic)
    is_differential = position < round(genes * rhythmic * differential)
    width = len(str(genes))
    truth = pd.DataFrame(
        {
            "rhythmic": is_rhythmic,
            "differential": is_differential,
            "amplitude": is_rhythmic * np.resize(np.asarray(amplitude, float), genes),
            "peak_time": rng.uniform(0, period, genes),
            "amplitude_change": is_differential * np.resize(amplitude_change, genes),
            "peak_shift": is_differential * np.resize(peak_shift, genes),
            "log2_fold_change": 0.0,
        },
        index=pd.Index([f"gene{number + 1:0{width}}" for number in position], name="gene"),
    )
    truth["differential"] &= (truth["amplitude_change"] != 0) | (truth["peak_shift"] != 0)
    return truth


def rhythm_signal(
    truth: pd.DataFrame, samples: pd.DataFrame, waveform: str = "sine", period: float = 24
) -> np.ndarray:
    """Noise-free log2 values about zero. Changes apply outside the first sample's condition."""
    changed = np.zeros(len(samples))
    if "condition" in samples:
        changed = (samples["condition"] != samples["condition"].iloc[0]).to_numpy(float)

    def in_each_sample(base: ArrayLike, change: str) -> np.ndarray:
        return np.asarray(base)[..., None] + np.outer(truth[change], changed)

    lag = samples["time"].to_numpy() - in_each_sample(truth["peak_time"], "peak_shift")
    shape = WAVEFORMS[waveform](2 * np.pi * lag / period)
    amplitude = in_each_sample(truth["amplitude"], "amplitude_change")
    return amplitude * shape + in_each_sample(0.0, "log2_fold_change")


def simulate_study(
    genes: int | pd.DataFrame = 10_080,
    samples: pd.DataFrame | None = None,
    *,
    rhythmic: float = 0.25,
    differential: float = 0.25,
    amplitude: ArrayLike = 1.0,
    amplitude_change: ArrayLike = 0.0,
    peak_shift: ArrayLike = 6.0,
    waveform: str = "sine",
    period: float = 24,
    noise: float = 1.0,
    noise_spread: float = 0.0,
    subject_noise: float = 0.0,
    outliers: float = 0.0,
    missing: float = 0.0,
    library_size: float | None = None,
    seed: int | Sequence[int] = 1,
) -> SimulatedStudy:
    """Simulate a study. The defaults are the yardstick design of the documentation.

    Parameters
    ----------
    genes
        How many, or a table like `draw_truth`'s, which then replaces the next five settings.
    samples
        With `time`, and perhaps `condition` and `subject`. By default, `timed_samples()`.
    rhythmic, differential
        The share of genes that cycle, and the share of those that change.
    noise, noise_spread
        The typical SD of the log2 noise, and the SD of its logarithm across genes.
    subject_noise
        The typical SD of each subject's own level. It varies widely between genes.
    outliers, missing
        The shares of values with five times the noise, and with none recorded.
    library_size
        If given, draw counts for libraries of about this size, which vary twofold.
    """
    rng = np.random.default_rng(seed)
    samples = timed_samples() if samples is None else samples
    if isinstance(genes, pd.DataFrame):
        truth = genes.copy()
    else:
        truth = draw_truth(
            rng, genes, rhythmic, differential, amplitude, amplitude_change, peak_shift, period
        )
    truth["peak_time"] = circular.wrap(truth["peak_time"], period)
    count, shape = len(truth), (len(truth), len(samples))
    if "mean" not in truth:
        truth["mean"] = rng.normal(8, 2, count)
    truth["noise"] = noise * np.exp(noise_spread * rng.standard_normal(count))

    values = rng.standard_normal(shape) * truth[["noise"]].to_numpy()
    if outliers:
        values[rng.random(shape) < outliers] *= 5
    values += truth[["mean"]].to_numpy() + rhythm_signal(truth, samples, waveform, period)
    if subject_noise:
        codes, subjects = pd.factorize(samples["subject"])
        spread = subject_noise * rng.exponential(1, (count, 1))
        values += (spread * rng.standard_normal((count, len(subjects))))[:, codes]
    if library_size is not None:
        depth = library_size * 2 ** rng.uniform(-0.5, 0.5, len(samples))
        values = rng.poisson(2**values * depth / np.sum(2 ** truth["mean"])).astype(float)
    if missing:
        values[rng.random(shape) < missing] = np.nan
    return SimulatedStudy(pd.DataFrame(values, truth.index, samples.index), samples, truth)
