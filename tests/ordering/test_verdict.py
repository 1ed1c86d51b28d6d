import numpy as np
import pytest

from benchmarks.ordering_validity import cycle_free
from circaflow import InputError, order
from circaflow.internal_time import inferred_rhythms
from circaflow.simulation.cohort import simulate_cohort


@pytest.mark.parametrize(
    ("kind", "draws", "most"),
    [
        ("cortex, each gene shuffled", 20, 1),
        ("2 factors", 20, 1),
        ("a factor that raises all genes", 20, 1),
        ("a line through the clock", 20, 1),
        # Only the ring's test, at the 7% level, guards against a cloud.
        ("a Gaussian cloud of 48", 40, 5),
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


def test_two_opposite_times_of_day_are_no_ring():
    cohort = simulate_cohort(600, 16, clock=1.2)
    is_near = cohort.samples["true_phase"].mod(12).between(3, 4)
    result = order(cohort.expression.loc[:, is_near])
    assert not result.is_ordered
    assert "not on a line" in result.reasons[-1]


def test_phases_that_do_not_follow_the_recorded_times_fail(cohort):
    samples = cohort.samples.assign(time=cohort.samples["true_phase"].to_numpy()[::-1])
    result = order(cohort.expression, samples)
    assert not result.is_ordered
    assert "do not follow the 100 recorded times" in result.reasons[0]
