import pytest

from circaflow import order
from circaflow.simulation.cohort import simulate_cohort


@pytest.fixture(scope="session")
def cohort():
    return simulate_cohort(100, 400)


@pytest.fixture(scope="session")
def ordered(cohort):
    return order(cohort.expression)
