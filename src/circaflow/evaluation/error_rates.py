"""How often each preset is wrong, on simulated studies whose truth is known."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from circaflow.progress import progress
from circaflow.rhythm.limorhyde import limorhyde
from circaflow.simulation import simulate_study, timed_samples

FALSE_DISCOVERY_RATE = 0.1

# Each changes the yardstick: 10,080 genes, 6 times x 2 x 2 conditions, a quarter rhythmic, and a
# quarter of those delayed by 6 h.
SCENARIOS: dict[str, dict[str, Any]] = {
    "amplitude 1": {"amplitude": 1},
    "amplitude 2": {"amplitude": 2},
    "lost": {"amplitude": 2, "amplitude_change": -2, "peak_shift": 0},
    "flipped": {"amplitude": 1, "peak_shift": 12},
    "unbalanced": {"amplitude": 2, "samples": timed_samples(replicates=(3, 1))},
    "sawtooth": {"amplitude": 2, "waveform": "sawtooth"},
    "spike": {"amplitude": 2, "waveform": "spike"},
}


def discoveries(scenario: str, preset: str, seeds: Iterable[int], **changes: Any) -> pd.DataFrame:
    """Count true calls at q <= 0.1, and the share that are false, for each seed and test."""
    rows = []
    for seed in progress(seeds, f"Simulating {scenario}"):
        study = simulate_study(seed=seed, **SCENARIOS[scenario] | changes)
        cutoffs = {"rhythm": FALSE_DISCOVERY_RATE}
        fit = limorhyde(
            study.expression, study.samples, "condition", preset=preset, cutoffs=cutoffs
        )
        tests = {
            "rhythm": (fit.rhythm["q"], study.truth["rhythmic"]),
            "rain": (fit.rhythm.get("rain_q"), study.truth["rhythmic"]),
            "differential_rhythm": (fit.differential_rhythm["q"], study.truth["differential"]),
        }
        for test, (q, is_true) in tests.items():
            if q is not None:
                called = is_true[q <= FALSE_DISCOVERY_RATE]
                false_share = (~called).sum() / max(len(called), 1)
                rows.append((scenario, preset, test, seed, called.sum(), false_share))
    names = ["scenario", "preset", "test", "seed", "true_calls", "false_share"]
    return pd.DataFrame(rows, columns=names)
