"""A study's tidy sample sheet and its datasets, from its settings."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.notes import note
from circaflow.study import read_sheet, sheet_from_names, tidy_sheet
from circaflow.study.expression_file import anndata_sheet, sample_names
from circaflow.study.names import match_names
from circaflow.study.prepare import matrix_columns
from circaflow.study.sheet import override_sheet, sheet_column

# The settings that decide which samples a study has, and what is known of them.
SHEET_SETTINGS = ("expression", "samples", "columns", "rename", "select", "exclude", "split_by")


@contextmanager
def located(*places: object) -> Iterator[None]:
    """Name the files that an error is about, unless it does so itself."""
    try:
        yield
    except InputError as error:
        named = [str(place) for place in places if place]
        if not named or any(place in str(error) for place in named):
            raise
        raise InputError(f"{' and '.join(named)}: {error}") from None


def study_sheet(settings: Mapping[str, Any], source_sheet: str | None = None) -> pd.DataFrame:
    """Read and tidy the user's sheet, a `source_sheet` under it, or else the matrix's header."""
    own, matrix = settings.get("samples"), settings.get("expression")
    with located(own or source_sheet or matrix):
        if source_sheet:
            sheet = read_sheet(source_sheet)
            sheet = override_sheet(sheet, read_sheet(own)) if own else sheet
        elif own:
            sheet = read_sheet(own)
        elif str(matrix).lower().endswith(".h5ad"):
            sheet = anndata_sheet(str(matrix))
        else:
            sheet = sheet_from_names(sample_names(str(matrix)))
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


def split_sheet(sheet: pd.DataFrame, split_by: str | None) -> dict[str, pd.DataFrame]:
    """Cut the sheet by a column's values, keyed by folder name. Uncut, the key is empty."""
    if split_by is None:
        return {"": sheet}
    values = sheet[sheet_column(sheet, split_by, "split_by")].astype(str)
    folders = values.map(lambda value: re.sub(r"[^A-Za-z0-9-]+", "_", value).strip("_-")[:80])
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
