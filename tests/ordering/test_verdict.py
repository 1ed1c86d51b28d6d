import numpy as np
import pytest

from benchmarks.ordering_validity import cycle_free
from circaflow import InputError, order
from circaflow.internal_time import inferred_rhythms


@pytest.mark.parametrize(
    "kind",
    [
        "cortex, each gene shuffled",
        "2 factors",
        "a factor that raises all genes",
        "a line through the clock",
    ],
)
def test_cohorts_with_no_cycle_are_not_ordered(cohort, kind):
    verdicts = [order(cycle_free(kind, cohort.expression, seed)).is_ordered for seed in range(20)]
    assert sum(verdicts) <= 2


def test_a_failed_ordering_gives_reasons_and_no_gene_tables(cohort):
    flat = cycle_free("2 factors", cohort.expression, 1)
    result = order(flat)
    assert result.summary()["verdict"] == "not_ordered"
    assert "not clearly correlated" in result.reasons[0]
    assert result.quality["clock_p"] == np.mean(result.null["clock"] >= result.null["clock"][0])
    with pytest.raises(InputError, match="failed ordering"):
        inferred_rhythms(flat, result)
