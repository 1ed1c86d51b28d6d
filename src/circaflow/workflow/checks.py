"""Finding, before any job starts, what is wrong with a study's settings and its design."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from circaflow.analyses.declaration import all_analyses
from circaflow.errors import InputError, located, suggestion
from circaflow.ordering.settings import OrderingSettings
from circaflow.report.steps import ReportSettings
from circaflow.results import Dataset, File
from circaflow.settings import Settings
from circaflow.study.time_questions import time_question
from circaflow.tables.text import explained
from circaflow.workflow.plan import Project, all_settings


def study_files(project: Project, study: str) -> list[tuple[str, str]]:
    """Each local file that a study's settings name, after its key."""
    config = project.studies[study]
    return [pair for kind in all_settings() for pair in kind.from_config(config).files()]


def check_source(project: Project, study: str, made_by_rules: Iterable[str] = ()) -> None:
    """What can be checked with no sample sheet."""
    source = project.source(study)
    source.check()
    if source.scale != "ct":
        source.refuse(
            ["reference_genes"], "unless the values are Ct", "Set `scale: ct`, or remove it."
        )
    elif source.expression is None:
        raise InputError("`scale: ct` needs the table of Ct values as `expression`.")
    else:
        source.refuse(["duplicate_genes"], "on Ct values, whose repeated wells are averaged")
    if project.studies[study].get("voom") and source.scale not in (None, "counts"):
        raise InputError("`voom` needs read counts. Remove it, or give counts as `expression`.")
    partner = project.studies[study]["ordering"].get("compare_with", study).partition("/")[0]
    if partner not in project.studies:
        hint = suggestion(partner, project.studies)
        raise InputError(f"`ordering: compare_with` has no effect, as it names no study. {hint}")
    for _, path in study_files(project, study):
        if path not in made_by_rules:
            with explained(path):
                Path(path).stat()


def check_comparison(project: Project, name: str, from_archives: Collection[str]) -> None:
    """A study from an archive has no sheet yet, and is checked once it has."""
    studies = [member.partition("/")[0] for member in project.comparisons[name]]
    with located(f"`compare_studies: {name}`"):
        if "comparisons" in map(str.casefold, project.studies):
            raise InputError("its folder is that of the study 'comparisons'. Rename the study.")
        for study in studies:
            if study not in project.studies:
                raise InputError(
                    f"there is no study {study!r}. {suggestion(study, project.studies)}"
                )
    if not set(studies) & set(from_archives):
        project.compared(name)


def check_dataset(project: Project, data: Dataset, also_read: Iterable[File[Any]] = ()) -> None:
    """Refuse a design that cannot answer its questions, and settings that no job would read."""
    with located(data.name if "/" in data.name else None):
        with located(data.config["samples"] or data.config["expression"]):
            _refuse_unread_times(project, data)
        with located(data.config["samples"]):
            design = data.design
        for name in data.analyses:
            with located(f"analysis {name!r}"):
                for check in all_analyses()[name].checks:
                    check(data)
        if not design.has_time:
            data.settings(ReportSettings).refuse(["dark_phase"], "without recorded times")
        jobs = project.jobs_behind([*project.results(data), *also_read], within=data.name)
        used = {kind for job in jobs for kind in job.step.settings}
        for name, analysis in all_analyses().items():
            for step in analysis.steps:
                for kind in set(step.settings) - used:
                    _refuse_unused(data, data.settings(kind), name)


def _refuse_unread_times(project: Project, data: Dataset) -> None:
    """Times that were missed would give a run that ends well, with every peak at a wrong hour."""
    is_asked = "ordering" in (data.config["analyses"] or ())
    if is_asked or data.settings(OrderingSettings).changed():
        return
    sheet = project.sheet(data.name.partition("/")[0])
    has_none = sheet["time"].isna().all()
    if has_none and "time" in (data.config["columns"] or {}):  # the config blanks the times
        return
    if (has_none or not data.is_timed) and (question := time_question(sheet)):
        raise InputError(question)


def _refuse_unused(data: Dataset, settings: Settings, analysis: str) -> None:
    names = settings.changed(on_request=False)
    if analysis in data.analyses:
        settings.refuse(names, "on any table that this study gets")
    times = "recorded" if data.is_timed else "no recorded"
    reason = f"as this study, which has {times} times, does not run the analysis `{analysis}`"
    settings.refuse(names, reason, f"Remove it, or add `{analysis}` to `analyses`.")
