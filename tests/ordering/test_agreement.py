import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from circaflow.ordering import accuracy, median_error
from circaflow.stats.circular_correlation import circular_correlation, circular_rank_correlation


@given(st.floats(-30, 30), st.sampled_from([1, -1]))
def test_accuracy_ignores_origin_and_reports_direction(offset, direction):
    rng = np.random.default_rng(1)
    time = rng.uniform(0, 24, 40)
    phase = time + rng.normal(0, 1, 40)
    plain, turned = accuracy(phase, time), accuracy(direction * phase + offset, time)
    for figure in ("median_error", "circular_correlation", "circular_rank_correlation"):
        assert turned[figure] == pytest.approx(plain[figure], abs=1e-5)
    assert turned["reversed"] == (direction < 0)


def test_figures_match_their_closed_forms():
    rng = np.random.default_rng(2)
    time = rng.uniform(0, 24, 3000)
    figures = accuracy(time + 3 + rng.normal(0, 1, 3000), time)
    assert figures["median_error_low"] < 0.6745 < figures["median_error_high"]
    assert figures["offset"] == pytest.approx(3, abs=0.07)
    assert figures["chance_error"] == pytest.approx(6, abs=0.25)
    # For even times, both correlations tend to the errors' mean cosine.
    for name in ("circular_correlation", "circular_rank_correlation"):
        assert figures[name] == pytest.approx(np.exp(-((np.pi / 12) ** 2) / 2), abs=0.02)
    assert median_error(time, time) == pytest.approx(0, abs=1e-5)


def test_narrowly_spread_times_give_pearsons_correlation():
    rng = np.random.default_rng(3)
    first, second = rng.multivariate_normal([0, 5], [[0.01, -0.006], [-0.006, 0.01]], 200).T
    assert circular_correlation(first % 24, second) == pytest.approx(
        np.corrcoef(first, second)[0, 1], abs=1e-3
    )
    assert abs(circular_rank_correlation(first, rng.permutation(second))) < 0.15
