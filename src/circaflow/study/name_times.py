"""Finding the field of a set of sample names that holds the time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from circaflow.study.times import DATE, HOURS, LIGHTING, MINUTES, POINT, SCALE, is_schedule

CUT = "\0"  # stands where the time was
_LONGEST_HOURS = 240
# A word starts after a non-letter, or where the case changes.
_START = r"(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z]{2})|(?=ZT)))"
_SIGN = r"(?:(?<![^ _])-)?"
_NUMBER = r"(?P<number>{sign}(?<!\d)\d+{fraction})"
# The ways to write a time, surest first.
_KINDS = {
    "scale": rf"{_START}(?P<scale>{SCALE})[ _.:=]*(?P<dash>-)?{_NUMBER}(?P<unit>:\d\d)?(?:h\b)?",
    "clock": rf"(?P<date>{DATE}[ t_]+)?{_NUMBER}"
    r"(?P<unit>(?::\d\d)*[ _]?[ap]m(?![a-z])|(?::[0-5]\d)+|h[0-5]\d(?!\d))",
    "unit": rf"(?:(?<![a-z])(?:{POINT})[ _=]?)?{_NUMBER}[ _-]?(?P<unit>{HOURS}|{MINUTES})(?![a-z])",
    "hour": rf"(?<![a-z])(?:hours?|hrs?)[ _.-]?{_NUMBER}",
    "lighting": rf"{_START}(?P<scale>{LIGHTING})[ _.-]?{_NUMBER}",
    "point": rf"(?<![a-z])(?P<point>{POINT})[ _.:=-]*{_NUMBER}",
    "bare": rf"(?<![a-z]){_NUMBER}(?![a-z]{{2}}|\d)",
    "joined": rf"(?<=[a-z]){_NUMBER}",
}
_DAY = re.compile(r"(?<![a-z])(?:(?P<word>day)[ _.-]?|d)(?P<day>\d+)(?!\d)", re.IGNORECASE)
_FRACTIONS_OF_AN_HOUR = {0, 0.25, 0.33, 0.5, 0.67, 0.75}

Matches = list[re.Match[str] | None]


@dataclass(frozen=True)
class TimeField:
    """Each name's time as text, and the name with `CUT` in its place. Both are empty if none."""

    times: list[str]
    rests: list[str]
    is_certain: bool


@dataclass(frozen=True)
class _Candidate:
    kind: str
    matches: Matches
    has_odd_fractions: bool = False

    @property
    def found(self) -> list[re.Match[str]]:
        return [match for match in self.matches if match]

    @property
    def numbers(self) -> np.ndarray:
        return np.unique([_number(match) for match in self.found])

    @property
    def counts_up(self) -> bool:
        return bool(self.numbers[0] == 1 and (np.diff(self.numbers) == 1).all())


def find_time_field(names: list[str], numbering: re.Pattern[str]) -> TimeField | None:
    """Choose the likeliest field. Numbers within a match of `numbering` are never times."""
    masked = [numbering.sub(lambda match: "~" * len(match[0]), name) for name in names]
    candidates = [
        candidate
        for kind in _KINDS
        for candidate in _candidates(kind, masked if kind in ("bare", "joined") else names)
        if _could_be_time(candidate)
    ]
    if not candidates:
        return None
    best = max(candidates, key=_likelihood)  # of equals, the first
    is_certain = _is_certain(best)
    times = _texts(best, is_certain)
    rests = [
        name[: match.start()] + label + CUT + name[match.end() :] if match else ""
        for name, match, label in zip(names, best.matches, _regimes(best), strict=True)
    ]
    return _with_days(TimeField(times, rests, is_certain))


def _number(match: re.Match[str]) -> float:
    is_minutes = (match.groupdict().get("unit") or "").lower().startswith("min")
    return float(match["number"].replace(",", ".")) / (60 if is_minutes else 1)


def _candidates(kind: str, names: list[str]) -> Iterator[_Candidate]:
    """Read the dot as a decimal mark, unless the header as a whole shows that it parts fields."""
    decimals, wholes = (_fields(kind, names, fraction) for fraction in (r"(?:[.,]\d+)?", r"(?!\d)"))
    for field in decimals:
        written = [float(match["number"].replace(",", ".")) for match in field.found]
        if set(np.round(np.mod(written, 1), 2)) <= _FRACTIONS_OF_AN_HOUR:
            yield field
            continue
        schedules = [whole for whole in wholes if is_schedule(whole.numbers)]
        parted = [whole for whole in schedules if len(whole.numbers) < len(field.numbers)]
        yield from parted or [replace(field, has_odd_fractions=bool(schedules))]


def _fields(kind: str, names: list[str], fraction: str) -> list[_Candidate]:
    """The first match of each name, the second and so on, then the same from the end."""
    sign = "" if kind in ("scale", "lighting", "point", "hour", "joined") else _SIGN
    source = _KINDS[kind].replace("{sign}", sign).replace("{fraction}", fraction)
    pattern = re.compile(source, re.IGNORECASE)
    found = [list(pattern.finditer(name)) for name in names]
    if kind == "scale":  # beside a ZT, a CT is a control's number
        found = [[m for m in own if m["scale"][0] in "zZ"] or own for own in found]
    counts = set(map(len, found)) - {0}
    fewest = min(counts, default=0)
    places = [*range(fewest), *(range(-fewest, 0) if len(counts) > 1 else ())]
    return [_Candidate(kind, [own[place] if own else None for own in found]) for place in places]


def _could_be_time(field: _Candidate) -> bool:
    numbers, found = field.numbers, field.found
    if field.kind == "scale":
        return True
    if 2 * len(found) <= len(field.matches) or len({match[0] for match in found}) < 2:
        return False
    if field.kind in ("clock", "unit", "hour"):
        return True
    if len(numbers) < 3 or (numbers[-1] > _LONGEST_HOURS and numbers[0] != 0):
        return False
    if field.kind in ("lighting", "point") or is_schedule(numbers):
        return True
    if field.kind == "joined":
        return False
    is_alone = all(match.string.strip(" _.-~") == match[0] for match in found)
    return is_alone or (numbers[0] != 1 and 2 * len(numbers) <= len(found))


def _is_certain(field: _Candidate) -> bool:
    if field.has_odd_fractions or field.kind == "joined":
        return False
    if field.kind in ("point", "bare"):
        return is_schedule(field.numbers)
    return field.kind != "lighting" or not field.counts_up


def _likelihood(field: _Candidate) -> tuple[bool, ...]:
    is_labelled = field.kind in ("scale", "clock", "unit", "hour")
    varies = len(field.numbers) > 1
    is_numbering = field.counts_up and len(field.numbers) < 12
    return (
        is_labelled and varies and not is_numbering,
        _is_certain(field) and varies and not is_numbering,
        is_labelled,
        len(field.found) == len(field.matches),
        len(field.numbers) > 2,
    )


def _texts(field: _Candidate, is_certain: bool) -> list[str]:
    # Where every name has ZT-4, the dash joins; beside ZT4 it is a minus sign.
    dash_joins = all(match.groupdict().get("dash") for match in field.found)

    def text(match: re.Match[str]) -> str:
        part = {key: value or "" for key, value in match.groupdict().items()}
        scale = part.get("scale", "").upper()
        before = part.get("date", "") + (scale if len(scale) < 3 else scale[0] + "T")
        if not dash_joins:
            before += part.get("dash", "")
        if not is_certain:
            before += part.get("point", "")
        return before + part["number"] + part.get("unit", "")

    return [text(match) if match else "" for match in field.matches]


def _regimes(field: _Candidate) -> list[str]:
    """LD04 and DD04 are one time in two groups, whereas DD28 carries on from LD20."""
    scales = [
        match.groupdict().get("scale", "").upper() if match else "" for match in field.matches
    ]
    pairs = {(scale, _number(m)) for scale, m in zip(scales, field.matches, strict=True) if m}
    are_groups = len(pairs) >= len(field.numbers) + 3
    return [f"_{scale}" if are_groups else "" for scale in scales]


def _with_days(field: TimeField) -> TimeField:
    days = [_DAY.search(rest) for rest in field.rests]
    is_everywhere = all(day for day, rest in zip(days, field.rests, strict=True) if rest)
    is_second_only = {int(day["day"]) for day in days if day} == {2}
    # Among A1, B1 and C1, a D1 is no day.
    if not (is_everywhere or is_second_only or any(day and day["word"] for day in days)):
        return field
    times, rests = list(field.times), list(field.rests)
    for index, day in enumerate(days):
        if day:
            times[index] = f"day {day['day']} {times[index]}"
            rests[index] = rests[index][: day.start()] + rests[index][day.end() :]
    return replace(field, times=times, rests=rests)
