import numpy as np
import pandas as pd
import pytest

from circaflow.annotation import core_clock


def clock_of(genes, symbols=None):
    clock = core_clock(pd.DataFrame({"sample": 1.0}, list(genes)), symbols)
    return clock.name, list(clock.items())


@pytest.mark.parametrize(
    ("genes", "clock", "names"),
    [
        (["Per2", "Arntl"], "mammal", ["PER2", "BMAL1"]),
        (["ENSG00000132326.3", "ENSG00000133794.9"], "mammal", ["PER2", "BMAL1"]),
        (["ENSRNOG00000020254", "ENSRNOG00000014448.7"], "mammal", ["PER2", "BMAL1"]),
        (["63840", "29657"], "mammal", ["PER2", "BMAL1"]),
        (["bmal1a", "per2"], "zebrafish", ["arntl1a", "per2"]),
        (["ENSDARG00000011703", "ENSDARG00000012499"], "zebrafish", ["clocka", "per1b"]),
        (["FBgn0014396", "FBgn0023076"], "fly", ["tim", "Clk"]),
        (["per", "cry"], "fly", ["per", "cry"]),
        (["At5g61380.1", "at1g01060"], "arabidopsis", ["TOC1", "LHY"]),
        (["APRR1", "CCA1", "CRY1"], "arabidopsis", ["TOC1", "CCA1"]),
        (["NCU03967", "NCU02265", "cry"], "neurospora", ["vvd", "frq"]),
    ],
)
def test_each_species_clock_is_found_and_put_in_order(genes, clock, names):
    assert clock_of(genes) == (clock, [(names[1], 1), (names[0], 0)])


def test_symbols_that_mammals_share_point_to_no_other_clock():
    assert clock_of(["Elf3", "Elf4", "Dbp"]) == ("mammal", [("DBP", 2)])


def test_numbered_probes_have_a_clock_only_by_their_symbols():
    numbers = np.arange(1, 50_000).astype(str)
    assert clock_of(numbers)[1] == []
    assert clock_of(numbers, {"406": "tim"}) == ("fly", [("tim", 405)])


@pytest.mark.parametrize(
    ("study", "clock", "count"),
    [("arabidopsis_leaf_gse3416", "arabidopsis", 8), ("mouse_liver_gse36916", "mammal", 12)],
)
def test_real_clock_genes_peak_in_about_the_order_given(shared, study, clock, count):
    expression = pd.read_csv(shared / "data" / study / "expression.tsv.gz", sep="\t", index_col=0)
    samples = pd.read_csv(shared / "data" / study / "samples.tsv", sep="\t", index_col=0)
    rows = core_clock(expression)
    assert (rows.name, len(rows)) == (clock, count)
    waves = expression.iloc[rows][samples.index] @ np.exp(2j * np.pi * samples["time"] / 24)
    hours = np.unwrap(np.angle(waves)) * 12 / np.pi
    assert np.diff(hours).min() > -3
    assert 12 < hours[-1] - hours[0] < 24
