import pytest

from circaflow.report.analysis import Analysis
from circaflow.report.checks import check_study
from circaflow.rhythm.calls import call_genes
from circaflow.rhythm.fitting import fit_rhythms
from circaflow.rhythm.settings import ModelSettings
from circaflow.study import Measurements, build_study
from circaflow.workflow.project import Project
from circaflow.workflow.provenance import run_record
from tests.conftest import ROOT


@pytest.fixture(scope="session")
def analyse():
    """Take a simulated study through the library, as the workflow's rules do."""

    def analysis(simulated, scale="log2", source=None, **settings):
        config = {"studies": {"study": {"expression": "study.tsv", "scale": scale} | settings}}
        settings = Project(config, ROOT, str).settings("study")
        measured = Measurements(simulated.expression, scale, record=source or {})
        study = build_study(measured, simulated.samples)
        fit = fit_rhythms(study.expression, study.samples, ModelSettings.from_config(settings))
        results = call_genes(fit, settings["cutoffs"])
        names = ["rhythm", "differential_rhythm", "differential_expression"]
        tables = {
            name: study.gene_table(getattr(results, name)).reset_index()
            for name in names[: 3 if fit.contrasts else 1]
        }
        run = run_record(settings, study.record | {"sha256": {}})
        return Analysis("study", study, run, check_study(study, settings), tables, fit.record)

    return analysis
