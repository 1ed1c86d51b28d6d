"""A study's tidy sample sheet and its datasets, from its settings."""

import re

import pandas as pd

from circaflow.errors import InputError, listing, located
from circaflow.notes import note
from circaflow.study.expression_file import anndata_sheet, sample_names
from circaflow.study.names import match_names
from circaflow.study.prepare import matrix_columns
from circaflow.study.settings import DataSettings
from circaflow.study.sheet import (
    override_sheet,
    read_sheet,
    sheet_column,
    sheet_from_names,
    tidy_sheet,
)


def study_sheet(settings: DataSettings, source_sheet: str | None = None) -> pd.DataFrame:
    """Read and tidy the user's sheet, a `source_sheet` under it, or else the matrix's own."""
    own, matrix = settings.samples, settings.expression
    with located(own or source_sheet or matrix):
        if source_sheet:
            sheet = read_sheet(source_sheet)
            sheet = override_sheet(sheet, read_sheet(own)) if own else sheet
        elif own:
            sheet = read_sheet(own)
        else:
            assert matrix is not None
            sheet = anndata_sheet(matrix)
            sheet = sheet_from_names(sample_names(matrix)) if sheet is None else sheet
        tidy = tidy_sheet(sheet, settings)
    if matrix and own:
        columns = sample_names(matrix, list(tidy.index))
        # Look-alikes are judged on the whole sheet, or `select` could hide a name's rival.
        used = set(match_names(sheet.index, columns).values())
        with located(matrix, own):
            matrix_columns(tidy.index, columns, sheet.index)
        unlisted = [name for name in columns if name not in used]
        if unlisted:
            note(f"{own} does not list the column {listing(unlisted)}, which is left out.")
    return tidy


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
