"""The linear-model core against the answers of limma 3.54.1 and edgeR 3.40.2."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from circaflow.stats import counts
from circaflow.stats.block_correlation import consensus_correlation
from circaflow.stats.empirical_bayes import moderate
from circaflow.stats.linear_model import Blocks, fit_linear_model


def table(name):
    return pd.read_csv(Path(__file__).parent / "r_answers" / f"{name}.tsv.gz", sep="\t")


def array(name):
    return table(name).to_numpy(float).squeeze()


DESIGN = array("design")
BLOCK = array("block").astype(int) - 1


def assert_matches(moderated, name, tolerance):
    single = moderated.test(np.eye(6)[1])
    joint = moderated.test(np.eye(6)[4:], shared_correlation=True)
    ours = {
        "coefficient": single.estimate[:, 0],
        "t": single.t,
        "t_p": single.p,
        "f": joint.f,
        "f_p": joint.p,
        "variance": moderated.variance,
    }
    for column, expected in table(f"answer_{name}").items():
        floor = tolerance if column in ("coefficient", "t") else 0
        assert_allclose(ours[column], expected, rtol=tolerance, atol=floor, err_msg=column)


@pytest.mark.parametrize(
    ("name", "values", "weights", "trend", "robust", "tolerance"),
    [
        ("plain", "values", None, False, False, 1e-8),
        ("trend", "values", None, True, False, 1e-8),
        ("weights", "values", "weights", True, False, 1e-8),
        ("gapped", "gapped", None, True, False, 1e-8),
        ("robust", "values", None, False, True, 1e-5),
        ("robust_trend", "values", None, True, True, 1e-5),
        ("robust_gapped", "gapped", None, True, True, 1e-5),
    ],
)
def test_moderated_tests(name, values, weights, trend, robust, tolerance):
    fit = fit_linear_model(array(values), DESIGN, weights and array(weights))
    assert_matches(moderate(fit, trend, robust), name, tolerance)


def test_block_correlation():
    correlation = consensus_correlation(array("values"), DESIGN, BLOCK)
    assert correlation == pytest.approx(float(array("correlation")), abs=1e-4)
    fit = fit_linear_model(array("values"), DESIGN, blocked=Blocks(BLOCK, correlation))
    assert_matches(moderate(fit), "block", 1e-3)


def test_block_correlation_with_missing_values():
    fit = fit_linear_model(array("gapped"), DESIGN, blocked=Blocks(BLOCK, 0.3))
    assert_matches(moderate(fit), "block_gapped", 1e-8)


def test_filter_tmm_and_log_cpm():
    reads = array("counts")
    assert np.array_equal(counts.expressed_genes(reads, group_size=12), array("kept"))
    assert_allclose(counts.tmm_factors(reads), array("tmm"), rtol=1e-9)
    values = counts.log_cpm(reads, counts.effective_library_sizes(reads))
    assert_allclose(values[:20], array("log_cpm"), rtol=1e-9)


def test_voom():
    reads = array("counts")
    values, weights = counts.voom(reads, counts.effective_library_sizes(reads), DESIGN)
    assert_matches(moderate(fit_linear_model(values, DESIGN, weights), trend=False), "voom", 1e-7)
