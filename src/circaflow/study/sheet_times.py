"""Finding the times in a sample sheet, and stopping where that would be a guess."""

import json
import re

import numpy as np
import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.study.names import split_names
from circaflow.study.times import is_schedule, parse_times, spelling
from circaflow.study.vocabulary import MINUTE_COLUMNS, TIME_COLUMNS, TIME_POINT_COLUMNS
from circaflow.tables import find_column
from circaflow.tables.numbers import is_missing

_LIKE_TIME = re.compile(r"time|hour|zeitgeber|(?<![a-z])(?:zt|ct|tod|tp|hrs?)(?![a-z])", re.I)
_JUDGED_VALUES = 300
_OR_ORDER = "To infer all times from the genes instead, set `analyses: [ordering]`."


def sheet_times(sheet: pd.DataFrame, is_chosen: bool) -> pd.Series:
    """The hours in the column `time` if it `is_chosen`, or else wherever they surely are."""
    filled = sheet.loc[:, [_has_values(cells) for _, cells in sheet.items()]]
    column = "time" if is_chosen else find_column(filled.columns, *TIME_COLUMNS)
    if column is not None:
        hours = _parsed(sheet[column])
        if not is_chosen and spelling(sheet[column]) == "point" and not is_schedule(hours):
            raise InputError(_question(sheet[column]))
        return hours
    sure = [name for name, cells in filled.items() if _surely_times(name, cells)]
    if len(sure) == 1:
        return _parsed(sheet[sure[0]])
    for column in filter(sheet.__contains__, ("sample", "title")):
        in_names = split_names(list(map(str, sheet[column])))["time"].set_axis(sheet.index)
        if in_names.all():
            return parse_times(in_names)
    return pd.Series(np.nan, index=sheet.index)


def _has_values(cells: pd.Series) -> bool:
    return not all(is_missing(str(cell)) for cell in cells)


def _parsed(cells: pd.Series) -> pd.Series:
    is_in_minutes = find_column([str(cells.name)], *MINUTE_COLUMNS) and spelling(cells) == "number"
    try:
        if is_in_minutes:
            return parse_times(cells.map(lambda c: c if is_missing(str(c)) else f"{c} min"))
        return parse_times(cells)
    except InputError as error:
        raise InputError(f"column {cells.name!r}, {error}") from None


def _surely_times(name: str, cells: pd.Series) -> bool:
    kind = None if name == "sample" else spelling(cells)
    if kind is None:
        return False
    if "zt" in re.split(r"[\W_]+", name.casefold()) or find_column([name], *MINUTE_COLUMNS):
        return True
    if find_column([name], *TIME_POINT_COLUMNS):
        return kind in ("scale", "unit") or is_schedule(_parsed(cells))
    return kind == "scale" and bool(cells.astype(str).str.contains("[zc]t", case=False).any())


def time_question(sheet: pd.DataFrame) -> str | None:
    """Why a tidy sheet must not be taken as untimed, with the config line that settles it."""
    is_empty = sheet["time"].isna()
    if not is_empty.all():
        return (
            f"only {(~is_empty).sum()} of {len(sheet)} samples have a time; "
            f"{listing(sheet.index[is_empty], 4)} have none. Fill in every cell, or leave those "
            f"samples out with `analyses: [rhythm]`. {_OR_ORDER}"
        )
    columns = sheet.drop(columns="time").assign(sample=sheet.index).astype(str)
    named = [name for name in columns if _LIKE_TIME.search(str(name))]
    for name in named:
        if columns[name][~columns[name].map(is_missing)].nunique() > 1:
            return _question(columns[name])
    for name, cells in columns.items():
        if _may_hold_times(name, cells):
            return _question(cells)
    return None


def _may_hold_times(name: str, cells: pd.Series) -> bool:
    """Names may hide a time in any way. In other columns, a number or T2 is an age or a stage."""
    values = pd.Series(cells.unique()[:_JUDGED_VALUES])
    found = split_names(list(values))
    if name in ("sample", "title") and "time_point" in found:
        return True
    return found["time"].nunique() > 2 and spelling(values) not in ("number", "point")


def _question(cells: pd.Series) -> str:
    name, values = str(cells.name), [value for value in cells.unique() if value != ""]
    column = name if re.fullmatch(r"[A-Za-z_]\w*", name) else json.dumps(name, ensure_ascii=False)
    seen = f"the column {name!r} has {listing(values, 6)}"
    if spelling(cells) is None:
        return (
            f"{seen}, which may tell the samples' times, but cannot be read as hours. Give a "
            "sheet with a column `time`, or pick them out with a line such as "
            f"`columns: {{time: {{from: {column}, pattern: '(\\d+)'}}}}`. {_OR_ORDER}"
        )
    example = ", ".join(f"{json.dumps(value)}: ZT{4 * i}" for i, value in enumerate(values[:2]))
    return (
        f"{seen}, which may or may not be the samples' times in hours. If they are, set "
        f"`columns: {{time: {column}}}`. If they only number the times, give each its hour, as in "
        f"`rename: {{{column}: {{{example}, ...}}}}`. {_OR_ORDER}"
    )
