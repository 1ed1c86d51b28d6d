"""A study's tidy sample sheet and its datasets, from its settings."""

import re

import pandas as pd

from circaflow.errors import InputError, listing, located
from circaflow.notes import note
from circaflow.study.expression_file import described_samples
from circaflow.study.names import match_names
from circaflow.study.prepare import matrix_columns
from circaflow.study.settings import DataSettings
from circaflow.study.sheet import (
    override_sheet,
    read_sheet,
    sheet_column,
    sheet_from_header,
    tidy_sheet,
)
from circaflow.study.vocabulary import names_time
from circaflow.tables.columns import column_key


def study_sheet(settings: DataSettings, source_sheet: str | None = None) -> pd.DataFrame:
    """Read and tidy the user's sheet, a `source_sheet` under it, or else the matrix's own."""
    own, matrix = settings.samples, settings.expression
    sample = (settings.columns or {}).get("sample")
    if sample and not own:
        raise InputError("`columns: sample` has no effect without `samples`. Remove it.")
    with located(own or source_sheet or matrix):
        if source_sheet:
            sheet = read_sheet(source_sheet)
            sheet = override_sheet(sheet, read_sheet(own, sample)) if own else sheet
        elif own:
            sheet = read_sheet(own, sample)
        else:
            assert matrix is not None
            sheet = sheet_from_header(described_samples(matrix, layer=settings.layer))
        if not (matrix and own):
            return tidy_sheet(sheet, settings)
    described = described_samples(matrix, list(sheet.index), settings.layer)
    # Look-alikes are judged on the whole sheet, or `select` could hide a name's rival.
    matches = match_names(sheet.index, described.index)
    with located(own):
        tidy = tidy_sheet(with_header_rows(sheet, described, matches), settings)
    with located(matrix, own):
        matrix_columns(tidy.index, described.index, sheet.index)
    unlisted = described.index.drop(list(matches.values()))
    if len(unlisted):
        note(f"{own} does not list the column {listing(unlisted)}, which is left out.")
    return tidy


def with_header_rows(
    sheet: pd.DataFrame, described: pd.DataFrame, matches: dict[object, object]
) -> pd.DataFrame:
    """Add what only the matrix tells. Where the sheet has times, they alone count."""
    known = {column_key(name) for name, cells in sheet.items() if cells.any()}
    has_times = any(names_time(name) for name in sheet if column_key(name) in known)
    added = {
        name: [cells.get(matches.get(sample), "") for sample in sheet.index]
        for name, cells in described.items()
        if column_key(name) not in known and not (has_times and names_time(name))
    }
    return sheet.assign(**added)


def folder_name(value: object) -> str:
    return re.sub(r"[^A-Za-z0-9-]+", "_", str(value)).strip("_-")[:80]


def split_sheet(sheet: pd.DataFrame, split_by: str | None) -> dict[str, pd.DataFrame]:
    """Cut the sheet by a column's values, keyed by folder name. Uncut, the key is empty."""
    if split_by is None:
        return {"": sheet}
    values = sheet[sheet_column(sheet, split_by, "split_by")].astype(str)
    folders = values.map(folder_name)
    if not folders.all():
        raise InputError(
            f"`split_by: {split_by}`: the sample {listing(values.index[folders == ''])} has no "
            "value that can name a folder. Fill it in, or use `rename` or `exclude`."
        )
    for _, alike in values.groupby(folders.str.casefold()):
        if alike.nunique() > 1:
            raise InputError(
                f"`split_by: {split_by}`: {listing(alike.unique())} would share a folder. "
                "Use `rename` to join them or to tell them apart."
            )
    return dict(list(sheet.groupby(folders)))
