"""Plain cohorts that share nothing with the library's own simulation."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from circaflow import InputError, cyclops, order
from circaflow.annotation import main_names
from circaflow.ordering import atlas_prior
from circaflow.ordering.settings import OrderingOptions
from circaflow.ordering.studies import order_study
from circaflow.stats import circular
from circaflow.study.design import read_design
from circaflow.study.settings import ModelSettings

# Peaks in internal time, and amplitudes.
CLOCK = {
    **{"BMAL1": (0.5, 1.2), "CLOCK": (0.5, 0.4), "CRY1": (20.5, 0.6), "PER2": (15.5, 0.8)},
    **{"PER1": (13, 0.7), "PER3": (13, 0.9), "CRY2": (12.5, 0.3), "DBP": (12, 1.5)},
    **{"NR1D1": (8, 1.2), "NR1D2": (11, 0.8), "NFIL3": (22.5, 0.7), "RORC": (19.5, 0.5)},
}


def clock_alone(samples, seed):
    """Twelve genes cycle, and the rest of the prior's are measured but flat."""
    rng = np.random.default_rng(seed)
    time = rng.uniform(0, 24, samples)
    values = pd.DataFrame(rng.normal(8, 0.25, (100, samples)), atlas_prior().index)
    for gene, (peak, amplitude) in CLOCK.items():
        values.loc[gene] += amplitude * np.cos((time - peak) * np.pi / 12)
    return values.add_prefix("s"), time


@pytest.mark.parametrize("samples", [16, 48])
def test_flat_genes_of_the_prior_do_not_drown_a_clear_clock(samples):
    for seed in range(4):
        expression, time = clock_alone(samples, seed)
        result = order(expression)
        assert np.median(np.abs(circular.difference(result.phases["phase"], time))) < 1.2
        assert result.is_ordered or samples < 48


def test_numbered_probes_are_not_taken_for_entrez_ids():
    numbers = ["1628", "406", "5187", "7"]  # as Entrez IDs, the first are DBP, BMAL1 and PER1
    probes = dict(zip(numbers, ["Actb", "Per2", "", "Dbp"], strict=True))
    assert list(main_names(numbers, probes)) == ["ACTB", "PER2", "5187", "DBP"]
    entrez = dict(zip(numbers, ["Dbp", "an old name", "", ""], strict=True))
    assert list(main_names(numbers, entrez))[:3] == ["DBP", "BMAL1", "PER1"]


@pytest.mark.parametrize("known", [4, 12])
def test_cyclops_gives_a_clock_time_only_once_its_direction_is_settled(known):
    expression, time = clock_alone(48, 0)
    samples = pd.DataFrame({"time": np.where(np.arange(48) < known, time, np.nan)})
    result = cyclops(
        expression.loc[list(CLOCK)], samples.set_axis(expression.columns), shuffles=20, starts=5
    )
    assert result.is_ordered
    assert ("clock_time" in result.phases) == (known == 12)


def test_arguments_as_people_give_them():
    expression, _ = clock_alone(16, 0)
    assert order(expression, None, None).quality["covariates"] == []
    with pytest.raises(InputError, match="read_prior"):
        order(expression, prior="clock_prior.tsv")
    with pytest.raises(InputError, match="starts"):
        cyclops(expression, starts=0)


def test_a_group_is_judged_with_the_covariates():
    expression, _ = clock_alone(96, 0)
    samples = pd.DataFrame({"sex": list("fm") * 48, "batch": list("aabbcc") * 16})
    samples = samples.set_axis(expression.columns).assign(time=np.nan)
    study = SimpleNamespace(
        expression=expression, samples=samples, genes=expression.index.to_frame(name="symbol")
    )
    settings = ModelSettings(condition="sex", reference="f", covariates=["batch"])
    design = read_design(samples, settings, is_timed=False)
    groups = order_study(study, design, OrderingOptions()).quality["groups"]
    assert [group["covariates"] for group in groups.values()] == [["batch"], ["batch"]]
