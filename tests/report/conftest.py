import pytest

from circaflow.report.steps import write_report
from circaflow.results.files import STUDY
from circaflow.tables import InMemory
from circaflow.workflow.config import checked_config, study_schema
from circaflow.workflow.memory import Memory


@pytest.fixture(scope="session")
def analyse():
    """Give a simulated study's dataset, as the report's step sees it."""

    def dataset(simulated, scale="log2", source=None, **settings):
        study = checked_config({"scale": scale} | settings, study_schema())
        study["expression"] = InMemory("matrix", simulated.expression)
        study["samples"] = InMemory("sheet", simulated.samples)
        memory = Memory({"study": study})
        memory.read(STUDY.of("study")).record["source"].update(source or {})
        return memory.dataset_of(memory.project.job(write_report, "study"))

    return dataset
