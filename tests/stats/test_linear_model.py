import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from circaflow.stats.linear_model import Blocks, fit_linear_model, indicators
from circaflow.stats.multiple_testing import benjamini_hochberg
from circaflow.stats.variance_prior import f_tail


@given(st.integers(0, 10**6), st.sampled_from([None, (30,), (6, 30)]), st.booleans())
def test_absorbed_blocks_gaps_and_weights_match_least_squares(seed, weight_shape, absorb):
    rng = np.random.default_rng(seed)
    design, codes = rng.normal(size=(30, 3)), rng.permutation(30) % 7
    values = rng.normal(size=(6, 30))
    values[:3][rng.random((3, 30)) < 0.2] = np.nan
    values[0, codes == 2] = np.nan
    weights = weight_shape and rng.uniform(0.2, 3, weight_shape)
    whole = np.c_[design, indicators(codes)]
    if absorb:
        fit = fit_linear_model(values, design, weights, blocked=Blocks(codes))
    else:
        fit = fit_linear_model(values, whole, weights, reported=3)
    estimates, covariance = fit.estimate(np.eye(3))
    for gene, root in enumerate(np.sqrt(np.ones((6, 30)) * (1 if weights is None else weights))):
        seen = ~np.isnan(values[gene])
        x, y = (whole * root[:, None])[seen], (values[gene] * root)[seen]
        solution, _, rank, _ = np.linalg.lstsq(x, y)
        assert_allclose(estimates[gene], solution[:3], atol=1e-8)
        assert_allclose(covariance[gene], np.linalg.pinv(x.T @ x)[:3, :3], atol=1e-8)
        assert_allclose(fit.variance[gene], np.sum((y - x @ solution) ** 2) / (len(y) - rank))


@given(st.lists(st.floats(0, 1), min_size=1, max_size=50))
def test_benjamini_hochberg_matches_scipy(p):
    assert_allclose(benjamini_hochberg(p), stats.false_discovery_control(p))
    assert_allclose(benjamini_hochberg(p, np.full(len(p), 3)), benjamini_hochberg(p), atol=1e-300)


@given(st.floats(0, 200), st.integers(1, 6), st.floats(0.5, 500))
def test_f_tail_matches_scipy(statistic, df1, df2):
    assert_allclose(f_tail(np.array(statistic), df1, df2), stats.f.sf(statistic, df1, df2))
    assert_allclose(
        f_tail(np.array(statistic), df1, np.inf), stats.chi2.sf(statistic * df1, df1), rtol=1e-4
    )
