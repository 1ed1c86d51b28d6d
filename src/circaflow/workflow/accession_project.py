"""Starting a project from an accession, with nothing fetched but its record."""

import textwrap
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from circaflow.errors import InputError, listing
from circaflow.files import write_bytes
from circaflow.notes import collected_notes
from circaflow.sources.catalogue import ROUTE_NAMES, Catalogue
from circaflow.sources.describe import describe_download
from circaflow.sources.download import CACHE, configured_client
from circaflow.sources.proposal import Proposal, choose_samples, propose_designs
from circaflow.sources.record_times import ARCHIVE_FIELDS, find_times
from circaflow.sources.routes import plan_study
from circaflow.sources.salmon_program import salmon_version
from circaflow.sources.settings import SourceSettings
from circaflow.sources.sheet import is_accession, list_samples
from circaflow.study.datasets import split_sheet
from circaflow.study.design import Design, read_design
from circaflow.study.factors import pooled_remarks
from circaflow.study.settings import ModelSettings
from circaflow.study.time_questions import time_question
from circaflow.study.times import parse_times
from circaflow.tables import write_table
from circaflow.tables.text import explained
from circaflow.workflow.config import project_config
from circaflow.workflow.new_project import design_table, start_project

_CONFIG, _SHEET = "config.yaml", "samples.tsv"
_UNKNOWN_HOURS = "HOURS"
_FACTOR_SETTINGS = ("condition", "split_by", "covariates", "subject")
_COMMENTS = {
    "values": "`processed` takes the authors' own values. `raw` starts from reads or CEL files.",
    "duplicate_genes": "Of rows with one name, keep the most expressed. Remove it for `raw`.",
    "samples": "Its cells override the archive's, so a time can be corrected there.",
    "select": "One kind of RNA sample. Another kind needs a study of its own.",
    "exclude": "These are not bulk RNA, have no time, or are in a group with under three times.",
    "rename": f"Replace each {_UNKNOWN_HOURS}. If the values are hours, delete `rename`.",
    "split_by": "Each value is analysed by itself.",
    "subject": "Samples of one subject are not independent.",
    "condition": "The groups to compare.",
    "reference": "The control, guessed from its name.",
    "contrasts": "Each line against its own control.",
    "covariates": "Allowed for, but not tested.",
}


def start_from(
    source: str | None, folder: Path, root: Path, mirrors: str | None, samples: str | None
) -> str:
    """Start a project from an accession, unless a file has that name, or else from a matrix."""
    is_public = source and is_accession(source) and not Path(source).is_file()
    if samples and (is_public or not source):
        raise InputError("`--samples` has no effect without a matrix file. Name one, or remove it.")
    if source and is_public:
        return start_from_accession(folder, root, source, mirrors)
    if mirrors:
        raise InputError("`--archives` has no effect without an accession. Remove it.")
    return start_project(folder, root / "config" / "template.yaml", source, samples)


def start_from_accession(folder: Path, root: Path, accession: str, mirrors: str | None) -> str:
    """Write a config and a sheet. Return the design, the routes and what comes next.

    `mirrors` names a YAML file whose `archives` setting is used, and copied to the config.
    """
    if present := [name for name in (_CONFIG, _SHEET) if (folder / name).exists()]:
        raise InputError(f"{listing(present)} would be overwritten. Start in an empty folder.")
    top = _archives_setting(mirrors, root) if mirrors else {}
    with configured_client(top) as client:
        catalogue, sheet = list_samples({"accession": accession}, client, folder / CACHE)
    sheet = sheet.set_index("sample")
    chosen, selection = choose_samples(catalogue, sheet)
    found = find_times(chosen)
    own = sheet.filter(["title"]).assign(time=found.times)
    time = parse_times(found.times)
    if found.doubtful is not None:
        own["time_point"] = found.doubtful
        points = list(dict.fromkeys(filter(None, found.doubtful)))
        selection["columns"] = {"time": "time_point"}
        selection["rename"] = {"time": dict.fromkeys(points, _UNKNOWN_HOURS)}
        time = found.doubtful.map({point: float(n) for n, point in enumerate(points)})
    proposal, designs = _first_sound_design(chosen, time)
    route, routes = _routes(catalogue, chosen)

    study = {"accession": catalogue.accession, **route, "samples": _SHEET}
    study |= selection | proposal.settings
    write_table(own.assign(**proposal.columns).fillna(""), folder / _SHEET)
    write_bytes(_config_text(top, study).encode(), folder / _CONFIG)
    lines = [f"{catalogue.accession}: {len(chosen)} of its {len(sheet)} samples are selected."]
    lines += [found.describe(), ""]
    if left_out := selection.get("exclude", {}).get("sample"):
        titles = sheet.get("title", sheet.index.to_series())[left_out]
        lines.insert(1, f"Excluded: {listing(titles, 4)}. {_COMMENTS['exclude']}")
    if found.doubtful is not None:
        raise InputError(
            "\n".join(lines) + f"Wrote {_CONFIG} and {_SHEET}. Give the hours under `rename` in "
            f"{_CONFIG}, then: circaflow run. If these are no times of day, replace `columns` and "
            "`rename` with `analyses: [ordering]`."
        )
    lines += [f"{key}: {value}" for key, value in _choices(proposal).items()]
    for part, design in designs.items():
        table = design_table(pd.DataFrame({"time": design.time, "group": design.groups}), "group")
        lines += ["", *filter(None, [part]), table]
    used = [name for key in _FACTOR_SETTINGS for name in np.ravel(proposal.settings.get(key, []))]
    described = chosen.drop(columns=list(ARCHIVE_FIELDS), errors="ignore")
    lines += pooled_remarks(described.assign(**proposal.columns), time, used)
    lines += ["", *routes, "", f"Wrote {_CONFIG}, {_SHEET}."]
    if time.isna().all():
        question = time_question(chosen.assign(time=time))
        lines.append(
            f"To settle in {_CONFIG}: {question}"
            if question
            else f"Fill in the times in {_SHEET}, or they will be inferred from the genes."
        )
    return "\n".join([*lines, "Check them, then: circaflow run"])


def _archives_setting(path: str, root: Path) -> dict[str, Any]:
    try:
        with explained(path):
            given = yaml.safe_load(Path(path).read_text("utf-8"))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {error}") from None
    if not isinstance(given, dict) or not given.get("archives"):
        raise InputError(f"{path} needs an `archives:` setting, as docs/sources.md shows.")
    top = {"archives": given["archives"]}
    project_config(top | {"studies": {}}, root)
    return top


def _first_sound_design(sheet: pd.DataFrame, time: pd.Series) -> tuple[Proposal, dict[str, Design]]:
    errors = []
    for proposal in propose_designs(sheet, time):
        samples = sheet.assign(**proposal.columns, time=time)
        model = ModelSettings.from_config(proposal.settings)
        try:
            with collected_notes(silent=True):
                parts = split_sheet(samples, proposal.settings.get("split_by"))
                return proposal, {
                    name: read_design(part, model, bool(time.notna().any()))
                    for name, part in parts.items()
                }
        except InputError as error:
            errors.append(error)
    raise InputError(f"No design could be proposed, so write the config yourself. {errors[0]}")


def _routes(catalogue: Catalogue, sheet: pd.DataFrame) -> tuple[dict[str, Any], list[str]]:
    """Return the settings of the route to take, and a line on each route."""
    plans, problems = {}, {}
    for values in ("auto", "processed", "raw", "ncbi_counts"):
        try:
            plans[values] = plan_study(
                catalogue, sheet, SourceSettings.from_config({"values": values})
            )
        except InputError as error:
            problems[values] = f"not possible. {error}"
    automatic = plans.pop("auto", None)
    # Arrays are small enough to start from raw files, where a CDF is known.
    order = (
        ["raw"] if automatic and automatic.route == "cel" else ["processed", "raw", "ncbi_counts"]
    )
    taken = next((values for values in order if values in plans), "raw")
    lines = ["Routes, with * for the one in the config:" if plans else "No route is ready to run:"]
    for values in ("processed", "raw", *plans.keys() & {"ncbi_counts"}):
        told = problems.get(values)
        if plan := plans.get(values):
            told = f"{ROUTE_NAMES[plan.route]}; {describe_download(plan)}"
            told += _salmon_problem() if plan.route == "reads" else ""
        lines.append(f"{'*' if values == taken and plan else ' '} values: {values:<11} {told}")
    settings: dict[str, Any] = {"values": taken}
    if taken in plans and plans[taken].route in ("supplementary", "sample_files"):
        settings["duplicate_genes"] = "highest"
    return settings, lines


def _salmon_problem() -> str:
    try:
        salmon_version()
    except InputError as error:
        return f". {error}"
    return ""


def _choices(proposal: Proposal) -> dict[str, str]:
    return {
        key: value if isinstance(value, str) else ", ".join(value)
        for key, value in proposal.settings.items()
    }


def _config_text(top: dict[str, Any], study: dict[str, Any]) -> str:
    def dumped(settings: dict[str, Any]) -> str:
        return yaml.safe_dump(settings, sort_keys=False, allow_unicode=True)

    lines = ""
    for key, value in study.items():
        lines += f"# {_COMMENTS[key]}\n" if key in _COMMENTS else ""
        lines += dumped({key: value[0] if isinstance(value, list) and len(value) == 1 else value})
    return (
        f"# Proposed from the record of {study['accession']}. `circaflow run` reads this file.\n"
        + dumped({"preset": "calibrated", "seed": 1, **top})
        + f"studies:\n  {study['accession']}:\n{textwrap.indent(lines, '    ')}"
    )
