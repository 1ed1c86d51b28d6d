"""The files that start a project."""

import json
import re
from pathlib import Path
from string import Template

import numpy as np
import pandas as pd
import yaml

from circaflow.errors import InputError, listing, located
from circaflow.files import write_bytes
from circaflow.simulation.demo import demo_study
from circaflow.study.conditions import MOST_GROUPS
from circaflow.study.controls import control_first
from circaflow.study.datasets import with_header_rows
from circaflow.study.design import is_mostly_timed
from circaflow.study.expression_file import anndata_sheet, read_arranged, sample_names
from circaflow.study.factors import pooled_remarks
from circaflow.study.names import match_names
from circaflow.study.prepare import matrix_columns
from circaflow.study.scales import evident_scale
from circaflow.study.sheet import group_question, read_sheet, sheet_from_header, tidy_sheet
from circaflow.study.time_questions import time_question
from circaflow.study.times import spelling
from circaflow.study.vocabulary import (
    ANOTHER_TIME,
    CONDITION_COLUMNS,
    SAMPLE_COLUMNS,
    SUBJECT_COLUMNS,
)
from circaflow.tables import find_column, read_table, write_table
from circaflow.tables.numbers import is_missing, looks_numeric

EXAMPLE_MATRIX = "example_counts.tsv"
_SHEET = "samples.tsv"
_MOST_TIMES_SHOWN = 60
_SHORTEST_DAILY_COURSE = 6
_TIME_IN_HOURS = re.compile(r"time[\W_]*(?:in[\W_])?(?:hour|hr|h(?![a-z]))", re.IGNORECASE)


def start_project(
    folder: Path, template: Path, matrix: str | None, samples: str | None = None
) -> str:
    """Write a config and a sheet for `matrix`, or for a simulated example. Say what was read."""
    is_in_place = samples and Path(samples).resolve() == (folder / _SHEET).resolve()
    names = [
        "config.yaml",
        *([] if is_in_place else [_SHEET]),
        *([] if matrix else [EXAMPLE_MATRIX]),
    ]
    present = [name for name in names if (folder / name).exists()]
    if present:
        raise InputError(f"{listing(present)} would be overwritten. Start in an empty folder.")
    if matrix and samples:
        column = None if is_in_place else _column_of_names(matrix, samples)
        values, sheet, remarks = _read_with_sheet(matrix, samples, column)
    elif matrix:
        values, sheet, remarks = _read(matrix)
    else:
        study = demo_study()
        values, sheet, remarks = study.expression, study.samples, ["This is a simulated example."]
        write_table(values, folder / EXAMPLE_MATRIX)
    tidy, question = _tidied(sheet)
    hours = _hours_column(sheet) if question else None
    if hours:
        tidy, question = _tidied(sheet, {"time": hours})
        remarks.append(f"The times are taken from {hours!r}.")
    condition = _condition_column(tidy)
    scale = evident_scale(values.to_numpy(float))
    settings = _comparison(tidy, condition) | {"scale": scale}
    open_groups = None if condition else group_question(tidy)
    if open_groups:  # a column that the sheet lacks, so that the run stops until it is settled
        settings["condition"] = "condition"
    if question or is_mostly_timed(tidy["time"]):
        settings["subject"] = _subject_column(tidy)
    if scale and values.index.has_duplicates:
        settings["duplicate_genes"] = "highest"
        remarks.append("Of rows with one name, the most expressed is kept.")
    config = Template(template.read_text("utf-8")).substitute(
        _template_lines(settings),
        columns=f"columns: {{time: {_quoted(hours)}}}" if hours else "# columns: {time: hours_on}",
        name="my_study" if matrix else "example",
        expression=_quoted(matrix or EXAMPLE_MATRIX),
    )
    if not is_in_place:
        write_table(sheet, folder / _SHEET)
    write_bytes(config.encode(), folder / "config.yaml")

    questions = list(filter(None, [question, open_groups]))
    if 0 < tidy["time"].max() - tidy["time"].min() < _SHORTEST_DAILY_COURSE:
        questions.append(
            "the times span too little of a day. If they are no hours, correct the sheet. "
            "Otherwise set `period` to the cycle's hours."
        )
    if not scale:
        questions.append(
            "set `scale` to counts, tpm, linear, log2 or ct, whichever the values are."
        )
    lines = [f"{len(values):,} genes and {len(sheet):,} samples.", *remarks, ""]
    lines += [design_table(tidy, condition), ""]
    if not (question or open_groups):
        used = list(filter(None, [condition, settings.get("subject")]))
        lines += pooled_remarks(tidy.drop(columns="time"), tidy["time"], used)
    if not question and tidy["time"].isna().all():
        lines += ["No times were found. Fill them in, or they will be inferred from the genes."]
    lines += [f"{key}: {value}" for key, value in settings.items() if value]
    lines += [f"Wrote {', '.join(names)}."]
    lines += [f"To settle in config.yaml: {question}" for question in questions]
    return "\n".join([*lines, "Check them, then: circaflow run"])


def design_table(sheet: pd.DataFrame, condition: str | None = None) -> str:
    """Count a tidy sheet's samples by group and by time, as text."""
    groups = sheet[condition].to_numpy() if condition else np.full(len(sheet), "all")
    hours, title = sheet["time"], "hour"
    if hours.nunique() > _MOST_TIMES_SHOWN:
        hours, title = hours % 24 // 2 * 2, "hour of day, from"
    table = pd.crosstab(groups, hours.fillna(np.inf).to_numpy()).loc[control_first(set(groups))]
    table.columns = [f"{hour:.4g}" if np.isfinite(hour) else "no time" for hour in table.columns]
    return table.rename_axis(index=None, columns=title).to_string(line_width=100)


def _read(matrix: str) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """A matrix's values, the sheet that it implies, and remarks on both."""
    read = read_arranged(matrix)
    own = anndata_sheet(matrix)
    is_empty = read.values.isna().all().to_numpy()
    if is_empty.all():
        raise InputError(f"{matrix} has no values under its header.")
    described = (read.samples if own is None else own)[~is_empty]
    remarks = []
    if is_empty.any():
        remarks.append(f"Left out, with no values: {listing(read.values.columns[is_empty], 4)}.")
    with located(matrix):
        sheet = sheet_from_header(described, allow_gaps=True)
    return read.values.loc[:, ~is_empty], sheet, remarks


def _column_of_names(matrix: str, samples: str) -> str | None:
    """In a sheet with no column `sample`, the one that names most of the matrix's columns."""
    table = read_table(samples, expected=("sample", "time"))
    if find_column(table.columns, *SAMPLE_COLUMNS):
        return None
    names = sample_names(matrix)
    counts = {str(name): len(match_names(cells, names)) for name, cells in table.items()}
    best = max(counts, key=counts.__getitem__)
    return best if 2 * counts[best] > len(table) else None


def _read_with_sheet(
    matrix: str, samples: str, column: str | None
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The values of the samples that a sheet lists, that sheet, and remarks on both."""
    with located(samples):
        sheet = read_sheet(samples, column)
    read = read_arranged(matrix, list(sheet.index))
    with located(matrix, samples):
        matrix_columns(sheet.index, read.values.columns, sheet.index)
    matches = match_names(sheet.index, read.values.columns)
    unlisted = read.values.columns.drop(list(matches.values()))
    remarks = (
        [f"Left out, as the sheet lacks them: {listing(unlisted, 4)}."] if len(unlisted) else []
    )
    sheet = with_header_rows(sheet, read.samples, matches)
    return read.values.drop(columns=unlisted), sheet, remarks


def _tidied(
    sheet: pd.DataFrame, columns: dict[str, str] | None = None
) -> tuple[pd.DataFrame, str | None]:
    """The sheet as a run would see it, and what would stop that run."""
    try:
        tidy = tidy_sheet(sheet.astype(str), {"columns": columns})
    except InputError as error:
        return sheet.assign(time=np.nan), str(error)
    return tidy, None if is_mostly_timed(tidy["time"]) else time_question(tidy)


def _hours_column(sheet: pd.DataFrame) -> str | None:
    """The only column that is named as a time in hours, such as `Time (h after dex)`."""
    named = [
        name
        for name, cells in sheet.items()
        if _TIME_IN_HOURS.match(name) and not ANOTHER_TIME.search(name) and spelling(cells)
    ]
    return named[0] if len(named) == 1 else None


def _condition_column(sheet: pd.DataFrame) -> str | None:
    for name in CONDITION_COLUMNS:
        column = find_column(sheet.columns, name)
        if column and 1 < len(_groups(sheet, column)) <= min(MOST_GROUPS, len(sheet) // 2):
            return column
    return None


def _subject_column(sheet: pd.DataFrame) -> str | None:
    """The column of people, if it names every sample's and they gave several each."""
    column = find_column(sheet.columns, *SUBJECT_COLUMNS)
    if column is None or sheet[column].map(is_missing).any():
        return None
    return column if 1 < sheet[column].nunique() <= len(sheet) // 2 else None


def _groups(sheet: pd.DataFrame, column: str) -> set[str]:
    is_timed = sheet["time"].notna()
    return set(sheet[column][is_timed] if is_mostly_timed(sheet["time"]) else sheet[column])


def _comparison(sheet: pd.DataFrame, condition: str | None) -> dict[str, str | None]:
    if condition is None:
        return {}
    groups = control_first(_groups(sheet, condition) - {""})
    are_numbers = any(map(looks_numeric, groups))
    return {
        "condition": condition,
        "reference": groups[0],
        "categorical": condition if are_numbers else None,
    }


def _template_lines(settings: dict[str, str | None]) -> dict[str, str]:
    """A setting's line, or an example of it as a comment."""
    examples = {
        "duplicate_genes": "highest",
        "condition": "condition",
        "reference": "wild-type",
        "categorical": "[dose]",
        "subject": "donor",
    }
    lines = {key: f"# {key}: {example}" for key, example in examples.items()} | {"scale": "scale:"}
    return lines | {key: f"{key}: {_quoted(value)}" for key, value in settings.items() if value}


def _quoted(text: str) -> str:
    """Quote what YAML would read as anything but this text."""
    is_plain = re.fullmatch(r"[A-Za-z][\w.-]*", text) and yaml.safe_load(text) == text
    return text if is_plain else json.dumps(text, ensure_ascii=False)
