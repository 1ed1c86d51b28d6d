import numpy as np
import pytest

from benchmarks.ordering_validity import cycle_free
from circaflow import InputError, order
from circaflow.internal_time import inferred_rhythms


@pytest.mark.parametrize(
    ("kind", "draws", "most"),
    [
        ("cortex, each gene shuffled", 20, 1),
        ("2 factors", 20, 1),
        ("a factor that raises all genes", 20, 1),
        # Only the test at the 5% level guards against a line, so chance needs more room.
        ("a line through the clock", 60, 6),
    ],
)
@pytest.mark.slow
def test_cohorts_with_no_cycle_are_not_ordered(cohort, kind, draws, most):
    cohorts = (cycle_free(kind, cohort.expression, seed) for seed in range(draws))
    assert sum(order(expression.iloc[:16]).is_ordered for expression in cohorts) <= most


def test_a_failed_ordering_gives_reasons_and_no_gene_tables(cohort):
    flat = cycle_free("2 factors", cohort.expression, 1)
    result = order(flat)
    assert result.summary()["verdict"] == "not_ordered"
    assert "not clearly correlated" in result.reasons[0]
    assert result.quality["clock_p"] == np.mean(result.null["clock"] >= result.null["clock"][0])
    with pytest.raises(InputError, match="failed ordering"):
        inferred_rhythms(flat, result)
