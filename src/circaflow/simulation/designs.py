"""Awkward designs on which error rates are checked, each with the settings that analyse it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from circaflow.simulation.study import SimulatedStudy, simulate_study, timed_samples

Case = tuple[SimulatedStudy, dict[str, Any]]

_BY_CONDITION = {"condition": "condition"}
_SIX_TIMES = np.arange(0, 24, 4)


def _noise(genes: int, seed: int, samples: pd.DataFrame, **options: Any) -> SimulatedStudy:
    options.setdefault("noise_spread", 0.3)
    return simulate_study(genes, samples, rhythmic=0, seed=seed, **options)


def _plain(samples: pd.DataFrame, **options: Any) -> Callable[[int, int], Case]:
    return lambda genes, seed: (_noise(genes, seed, samples, **options), _BY_CONDITION)


def _uneven_samples() -> pd.DataFrame:
    samples = timed_samples(replicates=(4, 2))
    return samples.drop(samples.index[[0, 1, 2, 9, 13, 14, 25, 32]])


def _tied(genes: int, seed: int) -> Case:
    study = _noise(genes, seed, timed_samples(replicates=3))
    return replace(study, expression=study.expression.round()), _BY_CONDITION


def _noisy_small_group(genes: int, seed: int) -> Case:
    study = _noise(genes, seed, timed_samples(replicates=(4, 1)))
    noise = study.expression.sub(study.truth["mean"], axis=0)
    extra = noise * (study.samples["condition"] == "knockout")
    return replace(study, expression=study.expression + extra), _BY_CONDITION


def _factorial_samples(replicates: tuple[int, ...]) -> pd.DataFrame:
    samples = timed_samples(
        replicates=replicates, conditions=("wt chow", "wt fat", "ko chow", "ko fat")
    )
    samples[["genotype", "diet"]] = samples["condition"].str.split(expand=True)
    return samples


def _factorial(genes: int, seed: int) -> Case:
    settings = {"condition": ["genotype", "diet"], "contrasts": {"interaction": "genotype:diet"}}
    return _noise(genes, seed, _factorial_samples((3, 1, 2, 2))), settings


def _continuous(genes: int, seed: int) -> Case:
    rng = np.random.default_rng(seed)
    samples = pd.DataFrame({"time": rng.uniform(0, 24, 60), "age": rng.uniform(20, 90, 60)})
    return _noise(genes, seed, samples.rename(index=str)), {"condition": "age"}


def _repeated(is_nested: bool) -> Callable[[int, int], Case]:
    def case(genes: int, seed: int) -> Case:
        samples = timed_samples(replicates=5).iloc[2:]
        person = samples.index.str[-1]
        samples = samples.assign(subject=samples["condition"] + person if is_nested else person)
        return _noise(genes, seed, samples, subject_noise=1), _BY_CONDITION | {"subject": "subject"}

    return case


def _two_samples_a_donor(genes: int, seed: int) -> Case:
    samples = timed_samples(replicates=4)
    donor = samples.index.str[:-1] + (samples.index.str[-1].astype(int) % 2).astype(str)
    study = _noise(genes, seed, samples.assign(subject=donor), subject_noise=1)
    return study, _BY_CONDITION | {"subject": "subject"}


# No gene has a rhythm or a difference in these, and each has its own variance.
NOISE_DESIGNS: dict[str, Callable[[int, int], Case]] = {
    "even": _plain(timed_samples()),
    "equal variances": _plain(timed_samples(), noise_spread=0),
    "single replicate": _plain(timed_samples(replicates=1)),
    "uneven": _plain(_uneven_samples()),
    "tied": _tied,
    "gapped": _plain(timed_samples([0, 3, 6, 12, 15, 18, 21])),
    "missing values": _plain(timed_samples(replicates=3), missing=0.1),
    "outliers": _plain(timed_samples(replicates=3), outliers=0.02),
    "counts": _plain(timed_samples(replicates=3), noise=0.25, library_size=1e7),
    "noisy small group": _noisy_small_group,
    "factorial": _factorial,
    "continuous": _continuous,
    "subjects in both conditions": _repeated(is_nested=False),
    "subjects in one condition": _repeated(is_nested=True),
    "two samples a donor": _two_samples_a_donor,
}


def _diet_dependent(genes: int, seed: int) -> Case:
    samples = _factorial_samples((3, 1, 1, 3))
    by_diet = samples.assign(condition=samples["diet"])
    study = simulate_study(genes, by_diet, rhythmic=1, differential=1, amplitude=2, seed=seed)
    return study, {"condition": "genotype", "covariates": ["diet"]}


def _other_times(waveform: str, first: Any, second: Any) -> Callable[[int, int], Case]:
    def case(genes: int, seed: int) -> Case:
        parts = timed_samples(first, 2, ["wild-type"]), timed_samples(second, 2, ["knockout"])
        options: dict[str, Any] = {
            "rhythmic": 1,
            "differential": 0,
            "amplitude": 4,
            "waveform": waveform,
        }
        return simulate_study(genes, pd.concat(parts), seed=seed, **options), _BY_CONDITION

    return case


# Every gene cycles in these, and none differs between the conditions that are compared.
TRAP_DESIGNS: dict[str, Callable[[int, int], Case]] = {
    "rhythm depends on an uneven covariate": _diet_dependent,
    **{
        f"{waveform}, {name}": _other_times(waveform, *times)
        for name, times in {
            "times 2 h apart": (_SIX_TIMES, _SIX_TIMES + 2),
            "4 times against 6": (np.arange(0, 24, 6), _SIX_TIMES),
            "mostly day against mostly night": ([0, 2, 4, 8, 10, 16], [4, 12, 14, 18, 20, 22]),
        }.items()
        for waveform in ("sawtooth", "spike", "square", "ramp")
    },
}
