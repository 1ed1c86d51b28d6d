import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from circaflow import InputError
from circaflow.sources.probes import collapse_probes, normalize, to_log2
from circaflow.sources.quantiles import normalize_quantiles

LOG2 = pd.DataFrame(np.random.default_rng(0).normal(7, 2, (2000, 3)), columns=list("abc"))
RATIOS = (LOG2 - 7) / 4


@pytest.mark.parametrize("truth", [LOG2, LOG2 - 6, RATIOS])
@pytest.mark.parametrize("linear", [True, False])
def test_the_log_transform_is_decided_and_recorded(truth, linear):
    values, record = to_log2(np.exp2(truth) if linear else truth, None)
    np.testing.assert_allclose(values, truth)
    assert record["log_transformed"] == linear


def test_background_subtracted_values_are_shifted_to_start_at_one():
    values, record = to_log2(pd.DataFrame({"a": [-3.0, 0, 1020]}), None)
    assert values["a"].tolist() == [0, 2, 10]
    assert record["log_offset"] == 4


def test_a_stated_scale_is_obeyed():
    assert to_log2(pd.DataFrame({"a": [2.0, 8.0]}), "linear")[0]["a"].tolist() == [1, 3]


def test_samples_on_different_scales_or_without_values_are_refused():
    with pytest.raises(InputError, match="b looks linear"):
        to_log2(LOG2.assign(b=np.exp2(LOG2["b"])), None)
    with pytest.raises(InputError, match="no processed values for b"):
        to_log2(LOG2.assign(b=np.nan), None)


def test_quantiles_with_ties_and_gaps_by_hand():
    values = np.array([[1, 10], [2, 30], [2, np.nan], [7, 20]], dtype=float)
    target = (np.array([1, 2, 2, 7]) + np.linspace(10, 30, 4)) / 2
    middle = target[1:3].mean()
    expected = [[target[0], target[0]], [middle, target[3]], [middle, np.nan], [target[3], middle]]
    np.testing.assert_allclose(normalize_quantiles(values), expected)


@settings(derandomize=True, max_examples=30)
@given(arrays(float, (6, 3), elements=st.integers(0, 1000), unique=True))
def test_quantiles_keep_ranks_and_equalise_distributions(values):
    normalized = normalize_quantiles(values)
    assert np.array_equal(normalized.argsort(axis=0), values.argsort(axis=0))
    target = np.sort(values, axis=0).mean(axis=1, keepdims=True)
    np.testing.assert_allclose(np.sort(normalized, axis=0) - target, 0, atol=1e-9)


def test_only_arrays_that_differ_are_normalised_by_default():
    shifted = LOG2 + np.array([0, 0.3, 0])
    once, record = normalize(shifted)
    assert record["quantile_normalized"] and np.ptp(once.mean()) < 1e-9
    assert not normalize(once)[1]["quantile_normalized"]
    assert normalize(once, "quantile")[1]["quantile_normalized"]
    assert normalize(shifted, "none")[0].equals(shifted)


def test_probes_become_genes():
    platform = pd.DataFrame(
        [(1, "1", "Dbp")] * 3 + [(2, "", ""), (0, "", "")],
        index=["p1", "p2", "P3", "shared", "control"],
        columns=["matches", "gene", "symbol"],
    )
    values = pd.DataFrame(
        {"a": [1.0, 2, 9, 50, 50, 50]}, ["p1", "p2", "p3", "shared", "control", "?"]
    )
    genes, symbols, record = collapse_probes(values, platform)
    assert (genes["a"].to_dict(), symbols["symbol"].to_dict()) == ({"1": 2}, {"1": "Dbp"})
    assert record == {"probes": 6, "probes_without_gene": 2, "probes_with_several_genes": 1}
    with pytest.raises(InputError, match="platform_table"):
        collapse_probes(values.rename("other_{}".format), platform)


def test_one_wild_negative_value_does_not_flatten_every_gene():
    values = np.exp2(LOG2) - 20
    wild = values.copy()
    wild.iloc[0, 0] = -20_000
    logs, record = to_log2(wild, None)
    assert record["log_offset"] < 150 and logs.iloc[0, 0] == 0
    assert to_log2(values, None)[1]["log_offset"] == 1 - values.min(axis=None)
