"""Finding the times in a sample sheet."""

import numpy as np
import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.study.names import split_names
from circaflow.study.time_questions import in_yaml, refuse_doubtful
from circaflow.study.times import (
    HOURS,
    MINUTES,
    OTHER_UNIT,
    counts_from_one,
    is_schedule,
    may_be_cycles,
    parse_times,
    spelling,
)
from circaflow.study.vocabulary import (
    MINUTE_COLUMNS,
    TIME_COLUMNS,
    TIME_POINT_COLUMNS,
    has_scale,
    whole_words,
)
from circaflow.tables import find_column
from circaflow.tables.columns import column_key
from circaflow.tables.numbers import is_missing

_HALF_OF_DAY = r"[ap]\.?m\.?"
# How a further column's cells join a time, and what they must be.
_PARTS = {
    **dict.fromkeys(("min", "minute", "minutes"), (":{:0>2}", r"[0-5]?\d")),
    "ampm": (" {}", _HALF_OF_DAY),
    **dict.fromkeys(
        ("unit", "units", "timeunit", "timeunits"), (" {}", f"{HOURS}|{MINUTES}|{OTHER_UNIT}")
    ),
}


def sheet_times(
    sheet: pd.DataFrame, is_chosen: bool, are_points_renamed: bool = False
) -> pd.Series:
    """The hours in the column `time` if it `is_chosen`, or else wherever they surely are."""
    is_open = [
        _has_values(cells) and not may_be_cycles(str(name), cells) for name, cells in sheet.items()
    ]
    filled = sheet.loc[:, is_open]
    column = "time" if is_chosen else _time_column(filled)
    if column is not None:
        cells = _whole_times(sheet, column)
        hours = _parsed(cells)
        if not is_chosen:
            refuse_doubtful(cells, hours, filled)
            _refuse_rival(filled, cells, hours)
        return hours
    if "time" in sheet and "time_point" in filled:  # as `split_names` leaves a guess
        if are_points_renamed:
            return _parsed(sheet["time_point"])
        filled = filled.drop(columns=["time_point", "condition"], errors="ignore")
    sure = [name for name, cells in filled.items() if _surely_times(name, cells)]
    if len(sure) == 1:
        return _parsed(_whole_times(sheet, sure[0]))
    for column in filter(sheet.__contains__, ("sample", "title")):
        in_names = split_names(list(map(str, sheet[column])))["time"].set_axis(sheet.index)
        if in_names.all():
            return parse_times(in_names)
    return pd.Series(np.nan, index=sheet.index)


def _time_column(sheet: pd.DataFrame) -> str | None:
    """Beside `ZT`, a `time` that is constant or counts 1, 2, 3 is a duration or an index."""
    first = find_column(sheet.columns, *TIME_COLUMNS)
    if first is None:
        return None
    values = {str(cell) for cell in sheet[first] if not is_missing(str(cell))}
    if len(values) > 1 and not counts_from_one(pd.to_numeric(list(values), errors="coerce")):
        return first
    varied = [name for name in sheet if name != first and sheet[name].nunique() > 1]
    return find_column([name for name in varied if spelling(sheet[name])], *TIME_COLUMNS) or first


def _refuse_rival(sheet: pd.DataFrame, chosen: pd.Series, hours: pd.Series) -> None:
    """Beside a ZT that tells more, `time` may be the wall clock, or the length of a treatment."""
    for name, cells in sheet.items():
        if name == chosen.name or find_column([name], *MINUTE_COLUMNS):
            continue
        if _outdoes(cells, chosen, hours):
            raise InputError(
                f"the column {chosen.name!r} has {listing(chosen.unique(), 4)}, and {name!r} has "
                f"{listing(cells.unique(), 4)}. Name the one with the times of sampling: "
                f"`columns: {{time: {in_yaml(name)}}}` or "
                f"`columns: {{time: {in_yaml(str(chosen.name))}}}`."
            )


def _outdoes(rival: pd.Series, chosen: pd.Series, hours: pd.Series) -> bool:
    """Hours since the start, which only count from elsewhere, are as good as a ZT."""
    name = str(rival.name)
    if chosen.nunique() < 4:
        return rival.nunique() > chosen.nunique() and _surely_times(name, rival)
    if not has_scale(rival) or has_scale(chosen) or not _surely_times(name, rival):
        return False
    own = _parsed(rival)
    gaps = ((hours - own + 12) % 24 - 12).dropna()
    is_clock = chosen.astype(str).str.contains(r"(?i):|[ap]\.?m").any()
    usual = 0 if is_clock or gaps.empty else gaps.iloc[0]
    return bool(own.nunique() > 3 and (np.abs((gaps - usual + 12) % 24 - 12) > 1).any())


def _whole_times(sheet: pd.DataFrame, column: str) -> pd.Series:
    """A column's cells, with the minutes, the AM or PM and the unit that others hold for them."""
    cells = sheet[column]
    for name, part in sheet.items():
        if name != column and column_key(name) in _PARTS:
            joint, pattern = _PARTS[column_key(name)]
            is_given = ~cells.astype(str).map(is_missing).astype(bool)
            part = part.astype(str)
            fits = part[is_given].str.fullmatch(pattern, case=False).all()
            if fits and (spelling(cells) == "number" or pattern is _HALF_OF_DAY):
                cells = cells.mask(is_given, cells.astype(str) + part.map(joint.format))
    return cells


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
    if whole_words("zt").search(name) or find_column([name], *MINUTE_COLUMNS):
        return True
    if find_column([name], *TIME_POINT_COLUMNS):
        return kind in ("scale", "unit") or is_schedule(_parsed(cells))
    return kind == "scale" and bool(cells.astype(str).str.contains("[zc]t", case=False).any())
