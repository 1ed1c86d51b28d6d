"""The checked config, and the functions that rules share."""

import re
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from snakemake.exceptions import WorkflowError

from circaflow import InputError
from circaflow.rhythm.settings import CUTOFF_SETTINGS, MODEL_SETTINGS
from circaflow.workflow.project import Project
from circaflow.workflow.resources import scaled
from circaflow.workflow.sheets import SHEET_SETTINGS

ROOT = Path(str(workflow.current_basedir)).resolve().parents[1]
PYTHON_ENV = str(ROOT / "envs" / "python.yaml")

# Each stage adds, under an analysis' name, a function from a dataset to the files it gets.
ANALYSIS_RESULTS = {}
# Files that every dataset gets, and files that belong to no study.
DATASET_RESULTS = ["results/{dataset}/run.json"]
OTHER_RESULTS = []


@contextmanager
def plain_errors():
    """Show a user's mistake as a message, with no traceback."""
    try:
        yield
    except InputError as error:
        raise SystemExit(f"Error: {error}") from None


def source_sheet(study):
    return checkpoints.source_samples.get(study=study).output[0]


with plain_errors():
    project = Project(config, ROOT, source_sheet)
    if not workflow.remote_exec:
        project.check(workflow.configfiles)


wildcard_constraints:
    study=project.name_pattern(with_parts=False),
    dataset=project.name_pattern(with_parts=True),


def analysis_results(dataset):
    """The result tables of a dataset's analyses."""
    analyses = project.analyses(dataset)
    paths = [path for name in analyses for path in ANALYSIS_RESULTS[name](dataset)]
    return list(dict.fromkeys(paths))


def study_results(study, wildcards):
    paths = []
    with plain_errors():
        for dataset in project.datasets(study):
            if "expression" not in project.studies[study]:
                project.check_design(dataset)
            paths += analysis_results(dataset) + expand(DATASET_RESULTS, dataset=dataset)
    return paths


def study_files(wildcards):
    """The user's own files, and what a source made in place of a matrix."""
    study = wildcards.dataset.partition("/")[0]
    settings = project.studies[study]
    files = {key: settings[key] for key in ("expression", "samples", "genes") if key in settings}
    if "expression" not in settings:
        files["measurements"] = f"work/{study}/measurements.npz"
        files["source_samples"] = f"results/{study}/source_samples.tsv"
    return files
