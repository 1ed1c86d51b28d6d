"""Stopping where a sheet's times would be a guess, with the config line that settles it."""

import json
import re

import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.study.names import split_names
from circaflow.study.times import (
    LONGEST_HOURS,
    NO_SAMPLING_TIMES,
    counts_from_one,
    is_schedule,
    other_reading,
    spelling,
)
from circaflow.study.vocabulary import ANOTHER_TIME, has_scale, names_other_unit, whole_words
from circaflow.tables.columns import column_key
from circaflow.tables.numbers import is_missing

_LIKE_TIME = re.compile(r"time|hour|zeitgeber|(?<![a-z])(?:zt|ct|tod|tp|hrs?)(?![a-z])", re.I)
# These name a time only over numbers: a column `collection` may also hold sites.
_LIKE_SAMPLING = re.compile(
    r"harvest|collect|elapsed|sacrific|sampling|clock|zeit|^(?:t|h|mins?)$", re.I
)
_TIME_WORD = (
    r"(dawn|dusk|afternoon|noon|midday|midnight|morning|evening|night"
    r"|(?<![a-z])(?:am|pm|day)(?![a-z]))"
)
# Tables of survival pair a `time` with such a column.
_OUTCOME = whole_words(r"status|event|censor\w*|dead|death")
_OUTCOMES = r"(?i)[012]|true|false|yes|no|dead|deceased|alive|living|censored"
# What picks a time out of a longer text, surest first.
_PATTERNS = (
    r"(?i)[ZC]T[ _]?(\d+\.?\d*)",
    r"(?i)(\d+:[\d:]+(?: ?[AP]M)?)",
    r"(\d+\.?\d*) ?h",
    r"(\d+)",
)
_JUDGED_VALUES = 300
_LONGEST_LIGHT = 16
_OR_ORDER = "To infer all times from the genes instead, set `analyses: [ordering]`."


def refuse_doubtful(cells: pd.Series, hours: pd.Series, sheet: pd.DataFrame) -> None:
    """Check a column that was taken for the time by its name alone."""
    other = _other_reading(cells, hours, sheet)
    if other or _is_index(cells, hours):
        raise InputError(_question(cells, other))


def _is_index(cells: pd.Series, hours: pd.Series) -> bool:
    kind = spelling(cells)
    if kind == "number" and column_key(cells.name) == "time":
        return 2 < hours.nunique() < 24 and counts_from_one(hours)
    return kind == "point" and not is_schedule(hours)


def _other_reading(cells: pd.Series, hours: pd.Series, sheet: pd.DataFrame) -> str | None:
    if lights := _lights_reading(cells, hours, sheet):
        return lights
    if spelling(cells) == "number":
        has_outcome = any(_is_outcome(str(name), other) for name, other in sheet.items())
        is_survival = has_outcome and 2 * hours.nunique() > len(hours) and not is_schedule(hours)
        return NO_SAMPLING_TIMES if is_survival else other_reading(hours)
    is_bare_clock = cells[hours.notna()].astype(str).str.fullmatch(r"[\d: ]+").all()
    # Half a day of sampling does not start at night and end by lunch.
    if is_bare_clock and 1 <= hours.min() < 6 and 7 <= hours.max() < 13:
        return "on a 12-hour clock, add AM or PM to each"
    return None


def _lights_reading(cells: pd.Series, hours: pd.Series, sheet: pd.DataFrame) -> str | None:
    """Light and dark at the same few hours are the two halves of one day."""
    if not hours.max() <= _LONGEST_LIGHT or has_scale(cells):
        return None
    for _, other in sheet.items():
        phases = other.astype(str).str.casefold().str.extract(r"(?:^|_)(l|light|d|dark)$")[0]
        if phases.notna().all() and phases.str[0].groupby(hours).nunique().mean() > 1.5:
            return "counted from each switch of the lights, give a sheet with a column `ZT`"
    return None


def _is_outcome(name: str, cells: pd.Series) -> bool:
    return bool(_OUTCOME.search(name) and cells.astype(str).str.fullmatch(_OUTCOMES).mean() > 0.8)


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
    named = [str(name) for name, cells in columns.items() if _is_named_as_time(str(name), cells)]
    for name in sorted(named, key=lambda name: spelling(columns[name]) != "unit"):
        if columns[name][~columns[name].map(is_missing)].nunique() > 1:
            numbers = pd.to_numeric(columns[name], errors="coerce")
            return _question(columns[name], _lights_reading(columns[name], numbers, columns))
    for name, cells in columns.items():
        if _may_hold_times(name, cells):
            return _question(cells)
    return None


def _is_named_as_time(name: str, cells: pd.Series) -> bool:
    """Unless it is one of survival or the like, which outlasts any course."""
    if not _LIKE_TIME.search(name):
        return False
    longest = pd.to_numeric(cells, errors="coerce").max()
    return not (ANOTHER_TIME.search(name) and longest > LONGEST_HOURS)


def _may_hold_times(name: str, cells: pd.Series) -> bool:
    """Names may hide a time in any way. In other columns, a number or T2 is an age or a stage."""
    values = pd.Series(cells.unique()[:_JUDGED_VALUES])
    words = values.str.casefold().str.extract(_TIME_WORD)[0]
    if words.nunique() > (1 if words.notna().all() else 2):
        return True
    kind = spelling(values)
    if kind == "unit" and len(values) > 2:
        return True
    if kind == "number" and name != "sample":
        numbers = pd.to_numeric(values, errors="coerce").dropna()
        if (is_schedule(numbers) and not names_other_unit(name)) or (
            _LIKE_SAMPLING.search(name) and len(numbers) > 2
        ):
            return True
    found = split_names(list(values))
    if name in ("sample", "title") and "time_point" in found:
        return True
    return found["time"].nunique() > 2 and kind != "number"


def in_yaml(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_]\w*", name) else json.dumps(name, ensure_ascii=False)


def _question(cells: pd.Series, other: str | None = None) -> str:
    name, values = str(cells.name), [value for value in cells.unique() if value != ""]
    column, seen = in_yaml(name), f"the column {name!r} has {listing(values, 6)}"
    if name == "time_point":  # which may have been taken from the names
        seen += f" (for samples such as {cells.index[-1]!r})"
    if spelling(cells) is None:
        fitting = (p for p in _PATTERNS if all(re.search(p, str(value)) for value in values))
        pattern = next(fitting, _PATTERNS[-1])
        return (
            f"{seen}, which may tell the samples' times, but cannot be read as hours. Give a "
            "sheet with a column `time`, or pick them out with a line such as "
            f"`columns: {{time: {{from: {column}, pattern: '{pattern}'}}}}`. {_OR_ORDER}"
        )
    if not other and spelling(cells) == "number":
        other = other_reading(pd.to_numeric(cells, errors="coerce"))
    if other:
        return (
            f"{seen}, which may not be hours. If they are, set `columns: {{time: {column}}}`. If "
            f"they are {other}."
        )
    example = ", ".join(f"{json.dumps(value)}: ZT{4 * i}" for i, value in enumerate(values[:2]))
    return (
        f"{seen}, which may or may not be the samples' times in hours. If they are, set "
        f"`columns: {{time: {column}}}`. If they only number the times, give each its hour, as in "
        f"`rename: {{{column}: {{{example}, ...}}}}`. {_OR_ORDER}"
    )
