"""Times as people write them, in hours."""

import re
from datetime import date
from string import ascii_lowercase

import numpy as np
import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.tables.numbers import is_missing

_NUMBER = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?"
_TIME = re.compile(
    rf"""
    (?: (?P<date>\d{{4}}[-/]\d\d?[-/]\d\d?) [ t]+ | d(?:ay)?[ _]*(?P<day>\d+) [ _,;-]* )?
    (?: (?P<scale>zt|ct|zeitgeber[ ]time|circadian[ ]time) [ _:=]* (?:\.(?=\d))? )?
    (?: (?P<hour>\d+) [:h] (?P<minute>[0-5]\d) (?: :(?P<second>[0-5]\d(?:\.\d+)?) )?
      | (?P<number>{_NUMBER}) )
    [ ]* (?: (?P<half>[ap])\.?m\.? | (?P<minutes>min(?:ute)?s?) | h|hrs?|hours? | zt|ct )?
    """,
    re.VERBOSE,
)
_IN_NAME = re.compile(
    r"(?:(?<![a-z])d(?:ay)?[ _]?(?P<day>\d+)[ _.-]*)?"
    r"(?:(?<![a-z])|(?-i:(?<=[A-Za-z])(?=ZT)|(?<=[a-z])(?=CT)))(?P<scale>[zc]t)[ _.-]?"
    r"(?P<time>\d+(?::\d\d|[.,]\d+)?)(?:[ _.-]*d(?:ay)?[ _]?(?P<day_after>\d+)(?![a-z]))?",
    re.IGNORECASE,
)
_NAMED_REPLICATE = re.compile(r"(?:^|[ _.-]+)(?:rep(?:licate)?|r)[ _.-]?\d+$", re.IGNORECASE)
_LAST_WORD = re.compile(r"(?:^|[ _.-]+)(\d+|[a-z])$", re.IGNORECASE)
_SPELLINGS = "Write hours as 4, 4.5, ZT4, CT18, 09:30 or 'day 2 09:30', or leave the cell empty."


def parse_times(cells: pd.Series) -> pd.Series:
    """Convert times to hours. Days and dates count from the earliest one.

    >>> parse_times(pd.Series(["ZT4", "ct 18", "4,5", "day 1 ZT2", "day 2 ZT2", ""])).tolist()
    [4.0, 18.0, 4.5, 2.0, 26.0, nan]
    """
    if cells.dtype.kind in "iuf":
        return cells.astype(float).where(np.isfinite(cells.astype(float)))
    if cells.dtype.kind == "m":
        return cells / pd.Timedelta(hours=1)
    texts = cells.astype(str).str.strip().str.casefold().where(cells.notna(), "")
    given = texts[~texts.map(is_missing) & (texts != "unknown")]
    # In a column of ZT-0, ZT-4, ... the dash joins; beside ZT4 it is a minus sign.
    if given.str.match(r"[zc]t-").all():
        given = given.str.replace("t-", "t", n=1)
    matches = {text: _TIME.fullmatch(text) for text in given.unique()}
    hours, days = {}, {}
    for text, match in matches.items():
        try:
            if match is None:
                raise ValueError(text)
            hours[text], days[text] = _hours(match), _day(match)
        except ValueError:
            sample = given.index[given == text][0]
            spelled = cells[cells.index == sample].iloc[0]
            raise InputError(f"sample {sample!r}: {spelled!r} is no time. {_SPELLINGS}") from None
    _refuse_ambiguous([match for match in matches.values() if match])
    day = given.map(days).astype(float)
    time = given.map(hours).astype(float) + 24 * (day - day.min()).fillna(0)
    return time.reindex(cells.index)


def _hours(match: re.Match[str]) -> float:
    if match["hour"]:
        hours = int(match["hour"]) + int(match["minute"]) / 60 + float(match["second"] or 0) / 3600
    else:
        hours = float(match["number"].replace(",", ".")) / (60 if match["minutes"] else 1)
    if not np.isfinite(hours) or (match["half"] and not 0 <= hours < 13):
        raise ValueError(match[0])
    return hours % 12 + 12 * (match["half"] == "p") if match["half"] else hours


def _day(match: re.Match[str]) -> float:
    if match["date"]:
        return date(*map(int, re.split("[-/]", match["date"]))).toordinal()
    return float(match["day"] or "nan")


def _refuse_ambiguous(matches: list[re.Match[str]]) -> None:
    clock = [m[0] for m in matches if not m["scale"] and (m["hour"] or m["half"])]
    internal = [m[0] for m in matches if m["scale"]]
    if clock and internal:
        raise InputError(
            f"{clock[0]!r} is a clock time, but {internal[0]!r} counts from lights-on. "
            "Write all times on one scale."
        )
    bare = [m["number"] for m in matches if m["number"] and not m["minutes"]]
    is_hhmm = [re.fullmatch(r"0|([01]?\d|2[0-4])?[0-5]\d", text) for text in bare]
    if len(bare) == len(matches) and all(is_hhmm) and any(int(text) >= 600 for text in bare):
        raise InputError(
            f"{max(bare, key=int)!r} could be hours, minutes or a clock time without its colon. "
            "Write clock times as 09:30, and minutes as '240 min'."
        )


def split_names(names: list[str]) -> pd.DataFrame:
    """Take the `time` and the `condition` from names such as ``WT_ZT4_rep1``, as text.

    >>> split_names(["WT_ZT4_rep1", "ZT_10_2"]).to_numpy().tolist()
    [['ZT4', 'WT'], ['ZT10', '']]
    """
    stems = [re.sub(r"\.bam$", "", stem) for stem in _without_r_suffixes(names)]
    found = [_find_time(stem) for stem in stems]
    endings = [_LAST_WORD.search(match.string[match.end() :]) for match in found if match]
    letters = {ending[1].lower() for ending in endings if ending and ending[1].isalpha()}
    # Replicates are lettered from A on, while F and M are sexes.
    are_replicates = letters == set(ascii_lowercase[: len(letters)])
    rows = []
    for match in found:
        if match is None:
            rows.append(("", ""))
            continue
        before = match.string[: match.start()].rpartition("/")[2].strip(" _.-")
        before, after = (
            _NAMED_REPLICATE.sub("", part) for part in (before, match.string[match.end() :])
        )
        ending = _LAST_WORD.search(after)
        if ending and (ending[1].isdigit() or are_replicates):
            after = after[: ending.start()]
        day = match["day"] or match["day_after"]
        time = (f"day {day} " if day else "") + match["scale"].upper() + match["time"]
        rows.append((time, "_".join(filter(None, (before, after.strip(" _.-"))))))
    return pd.DataFrame(rows, index=names, columns=["time", "condition"], dtype=object)


def _find_time(name: str) -> re.Match[str] | None:
    """The one time in a name. Beside a ZT, a CT is taken for a control's number."""
    matches = list(_IN_NAME.finditer(name))
    matches = [match for match in matches if match["scale"].upper() == "ZT"] or matches
    return matches[0] if len(matches) == 1 else None


def _without_r_suffixes(names: list[str]) -> list[str]:
    """R makes repeated names unique as ZT4.1 and ZT4.2, which are not fractions of an hour."""
    present, stems = set(names), []
    for name in names:
        stem, _, suffix = name.rpartition(".")
        counts_up = re.fullmatch(r"[1-9]\d?", suffix) and all(
            f"{stem}.{number}" in present for number in range(1, int(suffix))
        )
        stems.append(stem if counts_up and {stem, f"{stem}.2"} & present else name)
    return stems


def required_hours(time: pd.Series) -> np.ndarray:
    """Parse the samples' times, none of which may be missing."""
    hours = parse_times(time)
    if hours.isna().any():
        raise InputError(
            f"There is no time for the sample {listing(hours.index[hours.isna()])}. "
            "Add it, or leave the sample out."
        )
    return hours.to_numpy()
