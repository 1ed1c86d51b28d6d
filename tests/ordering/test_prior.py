import numpy as np
import pandas as pd
import pytest

from circaflow import InputError, order
from circaflow.annotation import main_names
from circaflow.ordering import atlas_prior, derive_prior, median_error, read_prior, seed_lists
from circaflow.simulation.cohort import simulate_cohort
from circaflow.stats import circular
from circaflow.tables import write_table


@pytest.mark.parametrize(
    "names",
    [
        ["arntl", "Gm129", "Tenc1"],
        [" Bmal1", "C1orf51", "TNS2"],
        ["ENSG00000133794.17", "ENSMUSG00000038550", "ENSG00000111077"],
        [11865, "148523", 23371],
    ],
)
def test_all_kinds_of_name_find_the_same_genes(names):
    assert list(main_names(names)) == ["BMAL1", "CIART", "TNS2"]


def test_the_brightest_of_a_genes_probes_is_used(cohort, ordered):
    probes = cohort.expression.rename(index="probe_{}".format)
    symbols = pd.Series(cohort.expression.index, probes.index)
    probes.loc["dim"], symbols["dim"] = np.random.default_rng(1).normal(-3, 1, 100), "Dbp"
    pd.testing.assert_frame_equal(order(probes, symbols=symbols).phases, ordered.phases)


def test_built_in_lists_hold_the_clock():
    lists = seed_lists()
    assert len(lists) == 14
    assert all({"DBP", "BMAL1", "PER3"} <= set(genes) for genes in lists.values())


def test_a_prior_from_a_timed_study_orders_a_species_with_other_genes(tmp_path):
    cohort = simulate_cohort(140, 300)
    expression, time = (
        cohort.expression.rename(index="plant_{}".format),
        cohort.samples["true_phase"],
    )
    prior = derive_prior(expression.iloc[:, :60], time, size=30)
    peaks = np.arctan2(prior["sin"], prior["cos"]) * 12 / np.pi
    true_peaks = cohort.truth["peak_time"].rename(lambda gene: f"PLANT_{gene.upper()}")
    assert np.median(np.abs(circular.difference(peaks, true_peaks[prior.index]))) < 1

    write_table(prior, tmp_path / "prior.tsv")
    result = order(expression.iloc[:, 60:], prior=read_prior(tmp_path / "prior.tsv"))
    assert result.is_ordered
    assert median_error(result.phases["phase"], time.iloc[60:]) < 1


def test_a_shift_of_all_times_leaves_the_prior_in_internal_time(cohort):
    time = cohort.samples["true_phase"]
    first, second = (derive_prior(cohort.expression, time + shift, size=20) for shift in (0, 5))
    pd.testing.assert_frame_equal(first, second)


def test_a_damaged_prior_names_its_line(tmp_path):
    prior = atlas_prior()
    prior.iloc[2, 4] = np.nan
    write_table(prior, tmp_path / "prior.tsv")
    with pytest.raises(InputError, match="line 4"):
        read_prior(tmp_path / "prior.tsv")
