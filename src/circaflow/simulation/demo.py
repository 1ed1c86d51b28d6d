"""The demo: read counts from the livers of wild-type and clock-knockout mice, simulated."""

import numpy as np
import pandas as pd

from circaflow.simulation.study import SimulatedStudy, draw_truth, simulate_study, timed_samples

# Approximate peak times (ZT) and log2 amplitudes in mouse liver.
CLOCK_GENES = {
    "Bmal1": (22.5, 1.8),
    "Npas2": (23.5, 1.9),
    "Clock": (22.5, 0.6),
    "Nfil3": (21.5, 1.1),
    "Cry1": (19.5, 1.1),
    "Rorc": (17.5, 0.9),
    "Nr1d1": (6.5, 2.1),
    "Nr1d2": (9.5, 1.4),
    "Dbp": (10.0, 3.0),
    "Ciart": (10.5, 2.4),
    "Tef": (11.5, 1.3),
    "Hlf": (13.0, 0.6),
    "Per1": (11.5, 1.4),
    "Per2": (14.5, 1.3),
    "Per3": (11.5, 1.9),
    "Cry2": (12.0, 0.5),
}


def demo_samples() -> pd.DataFrame:
    return timed_samples(replicates=3)


def demo_study(seed: int = 1, genes: int = 8_000) -> SimulatedStudy:
    """Six times by three replicates. The knockout loses its clock, and many rhythms change."""
    rng = np.random.default_rng([seed, 0])
    amplitude = 0.15 + rng.exponential(0.3, genes)
    # Lost, halved, doubled or only shifted.
    factor = rng.choice([0, 0.5, 2, 1], genes, p=[0.5, 0.15, 0.1, 0.25])
    shift = (factor == 1) * rng.choice([-6, -4, 4, 8], genes)
    truth = draw_truth(rng, genes, 0.2, 0.4, amplitude, amplitude * (factor - 1), shift)
    # Liver genes peak in two rushes, before dusk and before dawn.
    truth["peak_time"] = rng.choice([10, 21], genes) + rng.normal(0, 3, genes)
    truth["log2_fold_change"] = (rng.random(genes) < 0.1) * rng.normal(0, 0.8, genes)
    truth["mean"] = rng.normal(7, 2.5, genes)

    clock = pd.DataFrame(CLOCK_GENES, index=["peak_time", "amplitude"]).T
    truth = truth.rename(index=dict(zip(truth.index, clock.index, strict=False)))
    truth.loc[clock.index, ["peak_time", "amplitude"]] = clock
    truth.loc[clock.index, "amplitude_change"] = -clock["amplitude"]
    truth.loc[clock.index, ["peak_shift", "mean"]] = 0.0, 9.0
    return simulate_study(
        truth, demo_samples(), noise=0.2, noise_spread=0.35, library_size=1e7, seed=seed
    )
