"""Untimed cohorts: a clock, its output genes, and the variation between people that hides them."""

import numpy as np
import pandas as pd

from circaflow.simulation.study import SimulatedStudy, draw_truth, simulate_study

# Typical peaks in internal time, and amplitudes relative to the strongest genes'.
CLOCK_GENES = {
    "ARNTL": (0.0, 0.9),
    "NPAS2": (1.0, 0.8),
    "CLOCK": (0.5, 0.3),
    "NR1D1": (8.5, 1.0),
    "NR1D2": (11.0, 0.6),
    "DBP": (11.0, 1.0),
    "CIART": (11.5, 0.9),
    "PER1": (12.0, 0.5),
    "PER3": (12.5, 0.6),
    "TEF": (13.0, 0.4),
    "HLF": (13.5, 0.3),
    "CRY2": (13.5, 0.2),
    "PER2": (14.5, 0.6),
    "CRY1": (19.0, 0.4),
    "RORC": (19.5, 0.3),
    "NFIL3": (22.5, 0.5),
}


def simulate_cohort(
    samples: int = 150,
    genes: int = 1000,
    *,
    clock: float = 0.6,
    rhythmic: float = 0.1,
    amplitude: float = 0.2,
    differential: float = 0.0,
    noise: float = 0.3,
    factors: int = 4,
    factor_share: float = 0.3,
    batches: int = 1,
    day_share: float = 0.5,
    missing: float = 0.0,
    seed: int = 1,
) -> SimulatedStudy:
    """Simulate log2 values of people sampled at unknown times, kept in `samples["true_phase"]`.

    Parameters
    ----------
    clock
        The log2 amplitude of the strongest clock genes. Each cohort's clock genes depart from
        the typical ones by about an hour and by 30% in amplitude. With 0 they do not cycle.
    rhythmic, amplitude
        The share of the other genes that cycle, and their amplitude.
    differential
        The share of those that peak 6 h later in the second of two conditions.
    noise, factors, factor_share
        The typical SD of the noise, and the share of its variance that non-cyclic factors,
        common to all genes, make up.
    batches
        Each shifts every gene by a draw of one SD of the noise. Half of the samples are put in
        a batch by their phase, and the rest at random.
    day_share
        The share of samples from the half of the day that starts at 6 h.
    """
    rng = np.random.default_rng([seed, 0])
    phase = (rng.uniform(6, 18, samples) + 12 * (rng.random(samples) > day_share)) % 24
    by_phase = (phase / 24 * batches).astype(int)
    batch = np.where(rng.random(samples) < 0.5, by_phase, rng.integers(batches, size=samples))
    names = pd.Index([f"sample{number + 1}" for number in range(samples)], name="sample")
    sheet = pd.DataFrame({"time": phase, "batch": [f"batch{b + 1}" for b in batch]}, names)
    sheet["condition"] = np.resize(["control", "case"], samples)

    peaks, heights = np.array(list(CLOCK_GENES.values())).T
    heights = clock * heights * rng.lognormal(0, 0.3, len(heights))
    core = draw_truth(rng, len(peaks), float(clock > 0), 0, heights, 0, 0)
    core = core.assign(peak_time=rng.normal(peaks, 1)).set_axis(pd.Index(CLOCK_GENES, name="gene"))
    others = draw_truth(rng, genes - len(core), rhythmic, differential, amplitude, 0, 6)
    own_noise = noise * np.sqrt(1 - factor_share if factors else 1)
    study = simulate_study(
        pd.concat([core, others]),
        sheet,
        noise=own_noise,
        noise_spread=0.2,
        missing=missing,
        seed=[seed, 1],
    )
    loadings = rng.normal(0, noise * np.sqrt(factor_share / max(factors, 1)), (genes, factors))
    shared = loadings @ rng.standard_normal((factors, samples))
    if batches > 1:
        shared += rng.normal(0, noise, (genes, batches))[:, batch]
    return SimulatedStudy(
        study.expression + shared, sheet.rename(columns={"time": "true_phase"}), study.truth
    )
