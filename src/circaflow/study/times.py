"""Times as people write them, in hours."""

import re
from collections.abc import Iterable
from datetime import date

import numpy as np
import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.tables.numbers import is_missing

# The spellings that cells and names share.
SCALE = r"zt|ct|zeitgeber[ _]time|circadian[ _]time"
LIGHTING = r"ld|ll|dd"
POINT = r"time[ _]?point|time|tp|t"
HOURS = r"(?:(?:st|nd|rd|th)[ _]?)?(?:hours?|hrs?|hp[fist]|h)"
MINUTES = r"min(?:ute)?s?"
# Numbers beside these are no hours, however evenly they rise.
OTHER_UNIT = r"days?|dp[fi]|weeks?|wks?|months?|mo|years?|yrs?|age|dose|passage|[mun]g|[mun]m"
LONGEST_HOURS = 240  # of any course that is not evenly spaced
NO_SAMPLING_TIMES = "IDs or survival times, set `analyses: [ordering]`, and call no column `time`"
DATE = r"\d{4}[-/]\d\d?[-/]\d\d?"

_NUMBER = r"[-+]?(?:\d+[.,]?\d*|\d+p\d+|[.,]\d+)(?:e[-+]?\d+)?"
_TIME = re.compile(
    rf"""
    (?: (?P<date>{DATE}) [ t_]+
      | (?P<elapsed>\d+) [ ]* d(?:ays?)? [ ,]*
      | d(?:ay)?[ _]*(?P<day>\d+)(?!\d) [ _,;-]* )?
    (?: (?: (?P<scale>{SCALE}|{LIGHTING}) | (?P<point>{POINT}) | {HOURS} )
        [ _:=]* (?:\.(?=\d))? )?
    (?: (?P<hour>\d+) (?: : | [ ]?h[ ]? | \.(?=\d\d[ _]?[ap]) )
        (?P<minute>[0-5]\d) (?: :(?P<second>[0-5]\d(?:\.\d+)?) )?
      | (?P<number>{_NUMBER}) )
    [ _-]* (?: (?P<half>[ap])\.?m\.? | (?P<minutes>{MINUTES}) | (?P<hours>{HOURS}) | zt?|ct )?
    (?: [ _,;(-]+ d(?:ay)?[ _]*(?P<day_after>\d+) \)? )?
    """,
    re.VERBOSE,
)
_SPELLINGS = "Write hours as 4, 4.5, ZT4, CT18, 09:30 or 'day 2 09:30', or leave the cell empty."
# A spreadsheet holds 28:00 as 4 o'clock on the first day of its calendar.
_SPREADSHEET_ORIGIN = date(1899, 12, 31).toordinal()


def parse_times(cells: pd.Series) -> pd.Series:
    """Convert times to hours. Days and dates count from the earliest one.

    >>> parse_times(pd.Series(["ZT4", "ct 18", "4,5", "day 2 ZT2", "24th hour", ""])).tolist()
    [4.0, 18.0, 4.5, 26.0, 24.0, nan]
    """
    if cells.dtype.kind in "iuf":
        return cells.astype(float).where(np.isfinite(cells.astype(float)))
    if cells.dtype.kind == "m":
        return cells / pd.Timedelta(hours=1)
    given = _given(cells)
    matches = {text: _TIME.fullmatch(text) for text in given.unique()}
    hours, days = {}, {}
    for text, match in matches.items():
        try:
            if match is None:
                raise ValueError(text)
            hours[text], days[text] = _hours_and_day(match)
        except ValueError:
            sample = given.index[given == text][0]
            spelled = cells[cells.index == sample].iloc[0]
            raise InputError(f"sample {sample!r}: {spelled!r} is no time. {_SPELLINGS}") from None
    _refuse_ambiguous([match for match in matches.values() if match])
    time = _with_days(pd.Series(hours, dtype=float), pd.Series(days, dtype=float))
    return given.map(time).astype(float).reindex(cells.index)


def _given(cells: pd.Series) -> pd.Series:
    texts = cells.astype(str).str.strip().str.casefold().where(cells.notna(), "")
    given = texts[~texts.map(is_missing).astype(bool) & (texts != "unknown")]
    given = given.replace({"noon": "12:00", "midnight": "0:00"})
    # Only a clock writes 0800 beside 1600.
    clock = given.str.extract(r"^t?([01]\d|2[0-4])([0-5]\d) ?(?:h|hrs?)?$")
    if len(given) and clock[0].notna().all() and clock[0].min() < "10" and clock[0].max() >= "06":
        return clock[0] + ":" + clock[1]
    # In a column of ZT-0, ZT-4, ... the dash joins; beside ZT4 it is a minus sign.
    if given.str.contains(r"[a-z]-\d").all():
        given = given.str.replace(r"(?<=[a-z])-(?=\d)", "", regex=True)
    return given


def _hours_and_day(match: re.Match[str]) -> tuple[float, float]:
    if match["hour"]:
        hours = int(match["hour"]) + int(match["minute"]) / 60 + float(match["second"] or 0) / 3600
    else:
        hours = float(re.sub("[,p]", ".", match["number"])) / (60 if match["minutes"] else 1)
    if not np.isfinite(hours) or (match["half"] and not 0 <= hours < 13):
        raise ValueError(match[0])
    if match["half"]:
        hours = hours % 12 + (12 if match["half"] == "p" else 0)
    if not match["date"]:
        day = match["day"] or match["day_after"] or "nan"
        return hours + 24 * float(match["elapsed"] or 0), float(day)
    written = date(*map(int, re.split("[-/]", match["date"])))
    if written.year <= 1900:
        return hours + 24 * max(0, written.toordinal() - _SPREADSHEET_ORIGIN), np.nan
    return hours, written.toordinal()


def _with_days(hours: pd.Series, day: pd.Series) -> pd.Series:
    if day.isna().all():
        return hours
    if day.isna().any() and day.min() != 2:
        raise InputError(
            f"{day.idxmin()!r} has a day, but {day.index[day.isna()][0]!r} has none. "
            "Give every time its day."
        )
    passed = 24 * (day.fillna(1) - day.fillna(1).min())
    already_count_on = (hours >= passed).all()  # as in 'day 2 CT28'
    return hours if already_count_on else hours + passed


def _refuse_ambiguous(matches: list[re.Match[str]]) -> None:
    clock = [m[0] for m in matches if not m["scale"] and (m["hour"] or m["half"])]
    internal = [m[0] for m in matches if m["scale"]]
    if clock and internal:
        raise InputError(
            f"{clock[0]!r} is a clock time, but {internal[0]!r} counts from lights-on. "
            "Write all times on one scale."
        )
    numbers = [m for m in matches if m["number"] and not m["minutes"]]
    bare = [m["number"] for m in numbers if not m["hours"] or len(m["number"]) == 4]  # 0930 h
    is_hhmm = [re.fullmatch(r"0|([01]?\d|2[0-4])?[0-5]\d", text) for text in bare]
    if len(bare) == len(matches) and all(is_hhmm) and any(int(text) >= 600 for text in bare):
        raise InputError(
            f"{max(bare, key=int)!r} could be hours, minutes or a clock time without its colon. "
            "Write clock times as 09:30, and minutes as '240 min'."
        )


def spelling(cells: pd.Series) -> str | None:
    """How every filled cell writes a time: with a `scale` or a `unit`, as a `point` or a `number`.

    >>> [spelling(pd.Series(cells)) for cells in (["ZT4", ""], ["4h", "0"], ["T1"], ["4"], ["a"])]
    ['scale', 'unit', 'point', 'number', None]
    """
    found = set()
    for text in _given(cells).unique():
        match = _TIME.fullmatch(text)
        if match is None:
            return None
        if match["scale"]:
            found.add("scale")
        elif any(match[part] for part in ("hour", "half", "minutes", "hours")):
            found.add("unit")
        else:
            found.add("point" if match["point"] else "number")
    return next((kind for kind in ("scale", "unit", "point", "number") if kind in found), None)


def is_schedule(numbers: Iterable[float]) -> bool:
    """Whether numbers with no unit can only be hours: even steps that divide a day, but not 1.

    >>> is_schedule([0, 4, 8, 12, 20]), is_schedule(range(1, 25)), is_schedule([0, 30, 60, 90])
    (True, False, False)
    """
    distinct = np.unique([number for number in numbers if np.isfinite(number)])
    if len(distinct) < 4 or np.ptp(distinct) < 12 or distinct[0] > 100:
        return False
    steps = np.diff(distinct)
    step = steps.min()
    is_even = not (steps % step).any() and np.mean(steps == step) > 0.6
    return bool(is_even and step in (0.5, 1.5, 2, 3, 4, 6, 8))


def counts_from_one(numbers: Iterable[float]) -> bool:
    distinct = np.unique([number for number in numbers if np.isfinite(number)])
    return len(distinct) > 1 and np.array_equal(distinct, np.arange(len(distinct)) + 1)


def comes_back(cells: pd.Series, time: pd.Series) -> bool:
    """Whether the values are sampled side by side or all around the day, unlike light and dark."""
    times = time.groupby(cells).unique()
    overlap = times.map(len).sum() > time.nunique()
    return bool(overlap or times.map(lambda hours: np.ptp(hours % 24) > 12).all())


def may_be_minutes(distinct: np.ndarray) -> bool:
    """Steps of 30, 60 or 300 suit minutes, seconds or 0630."""
    steps = np.diff(distinct)
    return bool(len(steps) > 2 and steps.min() >= 30 and not (steps % 10).any())


def ends_in_replicates(distinct: np.ndarray) -> bool:
    """041, 042, 081 and 082 are two samples at 4 h and two at 8 h."""
    return counts_from_one(distinct % 10) and is_schedule(distinct // 10)


def other_reading(numbers: Iterable[float]) -> str | None:
    """What numbers with no unit suit better than hours, and how to say so.

    >>> other_reading([0, 4, 8, 12]), other_reading([0, 60, 120, 180])[:7]
    (None, 'minutes')
    """
    distinct = np.unique([number for number in numbers if np.isfinite(number)])
    if len(distinct) < 4:
        return None
    steps = np.diff(distinct)
    if may_be_minutes(distinct):
        return "minutes, call the column `time_min` in a sample sheet"
    fractions = set(np.round(distinct % 1, 6))
    if {0.3} <= fractions <= {0, 0.15, 0.3, 0.45} or (len(fractions) > 15 and max(fractions) < 0.6):
        return "clock times, write 9.30 as 9:30"
    if ends_in_replicates(distinct):
        return "an hour and then a replicate, part them, as in ZT04_2"
    if np.ptp(distinct) > LONGEST_HOURS and 2 * np.sum(steps == np.median(steps)) < len(steps):
        return NO_SAMPLING_TIMES
    return None


def may_be_cycles(name: str, cells: pd.Series) -> bool:
    """Whether a column called Ct may hold qPCR's threshold cycles, and not circadian times.

    >>> [may_be_cycles("Ct", pd.Series(cells)) for cells in (["18.3", "24"], ["2", "14"])]
    [True, False]
    """
    if not re.search(r"(?<![a-z])ct(?![a-z])", name, re.IGNORECASE) or spelling(cells) != "number":
        return False
    numbers = pd.to_numeric(cells.astype(str).str.replace(",", "."), errors="coerce").dropna()
    return bool(numbers.between(10, 45).all()) and not is_schedule(numbers)


def required_hours(time: pd.Series) -> np.ndarray:
    """Parse the samples' times, none of which may be missing."""
    hours = parse_times(time)
    if hours.isna().any():
        raise InputError(
            f"There is no time for the sample {listing(hours.index[hours.isna()])}. "
            "Add it, or leave the sample out."
        )
    if spelling(time) == "point" and not is_schedule(hours):
        raise InputError(
            f"The times {listing(time.unique())} may be hours or only numbers of time points. "
            "Give the hours."
        )
    return hours.to_numpy()
