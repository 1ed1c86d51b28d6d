"""The verdict of an ordering decides which of a dataset's tables are built."""

import json
from pathlib import Path

from circaflow import InputError
from circaflow.workflow.ordering_plan import (
    check_ordering,
    ordering_files,
    ordering_method,
    ordering_settings,
)

with plain_errors():
    for study_name, study_settings in project.studies.items():
        check_ordering(study_name, study_settings, project.studies)


def has_inferred_times(dataset):
    return "ordering" in project.analyses(dataset) and not project.is_timed(dataset)


def has_fitted_ordering(dataset):
    """Whether the dataset's own samples were ordered with success. It waits for the verdict."""
    if ordering_method(project.settings(dataset)) == "model":
        return False
    summary = checkpoints.order_samples.get(dataset=dataset).output.summary
    return json.loads(Path(summary).read_text("utf-8"))["verdict"] == "ordered"


def rhythm_results(dataset, *tables):
    """These tables of a dataset, or none where they would rest on a failed ordering."""
    if has_inferred_times(dataset) and not has_fitted_ordering(dataset):
        return []
    return [f"results/{dataset}/{table}.tsv" for table in tables]


def ordering_results(dataset):
    settings = project.settings(dataset)
    paths = [f"results/{dataset}/{name}" for name in ("phases.tsv", "ordering.json")]
    if ordering_method(settings) == "clock" and has_fitted_ordering(dataset):
        paths.append(f"results/{dataset}/phase_model.npz")
    if has_inferred_times(dataset):
        paths += ANALYSIS_RESULTS["rhythm"](dataset)
        if "condition" in settings:
            paths += ANALYSIS_RESULTS["differential"](dataset)
    partner = settings["ordering"].get("compare_with", dataset)
    if partner != dataset:
        check_partner(partner)
        if rhythm_results(dataset, "rhythm") and rhythm_results(partner, "rhythm"):
            paths.append(f"results/{dataset}/peak_agreement.tsv")
    return paths


def check_partner(partner):
    datasets = project.datasets(partner.partition("/")[0])
    if partner not in datasets:
        raise InputError(f"`compare_with` must be one of {', '.join(datasets)}, not {partner!r}.")


def ordering_inputs(wildcards):
    return ordering_files(project.settings(wildcards.dataset))


def ordering_params(wildcards):
    return ordering_settings(project.settings(wildcards.dataset))


def inferred_times(wildcards):
    """What a rhythm fit reads in place of recorded times."""
    if not has_inferred_times(wildcards.dataset):
        return {}
    output = checkpoints.order_samples.get(dataset=wildcards.dataset).output
    return {"phases": output.phases, "summary": output.summary} | ordering_inputs(wildcards)


def own_ordering(wildcards):
    return project.settings(wildcards.dataset)["ordering"]
