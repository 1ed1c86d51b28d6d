"""Studies whose truth is known, for the demo, the tests and the benchmarks."""

from circaflow.simulation.cohort import simulate_cohort
from circaflow.simulation.study import SimulatedStudy, simulate_study, timed_samples

__all__ = ["SimulatedStudy", "simulate_cohort", "simulate_study", "timed_samples"]
