"""Studies whose truth is known, for the demo, the tests and the benchmarks."""

from circaflow.lazy import on_first_use
from circaflow.simulation.cohort import simulate_cohort
from circaflow.simulation.study import SimulatedStudy, simulate_study, timed_samples

__all__ = ["SimulatedStudy", "simulate_cohort", "simulate_study", "timed_samples"]
__getattr__ = on_first_use(__name__)
