"""Choosing the field of a set of sample names that holds the time."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from circaflow.study.controls import control_score
from circaflow.study.name_fields import KINDS, Candidate, candidates_of, number_of, written_number
from circaflow.study.name_ids import CUT, NUMBERING
from circaflow.study.times import (
    LONGEST_HOURS,
    ends_in_replicates,
    is_schedule,
    may_be_minutes,
    other_reading,
)

_LONGEST_PAUSE = 2  # days further apart, such as 7 and 14, are stages to compare
_MOST_DURATIONS = 4  # more values with a unit are a course, however short
_LABELLED = ("scale", "clock", "unit", "hour")
_NO_TIME = re.compile(rf"{NUMBERING}|(?<![a-z])[rsn]\d+(?![a-z\d])", re.IGNORECASE)
_SECOND_COUNT = re.compile(r"(?<![^\W_])(?:\d+|[A-Da-d])(?![^\W_])")
_DAY = re.compile(
    r"(?:(?<![a-z])(?:(?P<word>day|cycle)[ _.-]?|d)"
    r"|(?<=(?<![a-z])(?:dd|ll))"  # DD2 is the second day in darkness
    rf"|(?<![^\W_])(?=\d+d(?:pf|_?{CUT})))"  # 1d4h and 5dpf
    rf"(?P<day>\d+)(?!\d)(?:d(?:pf|(?=_?{CUT})))?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class TimeField:
    """Each name's time as text, and the name with `CUT` in its place. Both are empty if none."""

    times: list[str]
    rests: list[str]
    is_certain: bool


def find_time_field(names: list[str]) -> TimeField | None:
    candidates: list[Candidate] = []
    masked = names
    # The letters of a design's names come back at each time. Those of GTEX-1117F-0226 do not.
    are_codes = 2 * len({re.sub(r"[\W\d_]", "", name) for name in names}) > len(names)
    for kind in KINDS:
        if kind == "bare":
            masked = [_NO_TIME.sub(lambda match: "~" * len(match[0]), name) for name in names]
        # A number is read once, with its label or unit if it has one.
        taken = [candidate.places for candidate in candidates]
        found = [field for field in candidates_of(kind, masked) if _could_be_time(field, are_codes)]
        candidates += [field for field in found if field.places not in taken]
        if any(all(_likelihood(candidate)) for candidate in candidates):
            break
    if not candidates:
        return None
    best = max(candidates, key=_likelihood)  # of equals, the first
    # Beside ZT0 and ZT12, or 2h and 4h, a longer series with a vaguer label may be anything.
    surer = takewhile(lambda other: other.kind != best.kind, candidates)
    is_certain = _is_certain(best) and not any(map(_is_labelled_series, surer))
    times = _texts(best, is_certain)
    rests = [
        name[: match.start()] + label + CUT + name[match.end() :] if match else ""
        for name, match, label in zip(names, best.matches, _regimes(best), strict=True)
    ]
    return _with_days(TimeField(times, rests, is_certain))


def _could_be_time(field: Candidate, are_codes: bool) -> bool:
    """Whether to ask about a field at least. Where names `are_codes`, digits fall by chance."""
    is_in_all = len(field.found) == len(field.matches)
    if field.may_number_people and not is_in_all:
        return False
    if field.kind == "scale" and not are_codes:
        return True
    if 2 * len(field.found) <= len(field.matches) or len({m[0] for m in field.found}) < 2:
        return field.kind == "scale" and is_in_all
    if field.kind in _LABELLED:
        return True
    if field.is_other:  # it matters only where it would pass for hours
        return is_in_all and is_schedule(field.numbers)
    if are_codes and field.kind in ("bare", "joined"):
        return is_schedule(field.numbers)
    return _may_be_hours(field) or _may_be_time_points(field)


def _may_be_hours(field: Candidate) -> bool:
    numbers = field.numbers
    if len(numbers) < 3:
        return field.is_repeated and field.kind != "joined" and np.ptp(numbers) == 12
    if is_schedule(numbers) or ends_in_replicates(numbers):
        return True
    if numbers[-1] > LONGEST_HOURS and numbers[0] != 0:
        return may_be_minutes(numbers)
    # Samples are numbered with few gaps, while hours have wide ones.
    is_sparse = field.spans_a_day and np.median(np.diff(numbers)) > 1.5
    if is_sparse and (field.is_repeated or (field.kind == "bare" and numbers[-1] <= 72)):
        return True
    # L2, L6, D2 and D6 count the hours of light and of darkness.
    return field.follows(r"(?<![a-zA-Z])[LD]") and {p[-1] for p in field.prefixes} == {"L", "D"}


def _may_be_time_points(field: Candidate) -> bool:
    """A count from 1 numbers replicates or people, unless something speaks against that."""
    numbers = field.numbers
    if len(numbers) < 3 or (numbers[-1] > LONGEST_HOURS and numbers[0] != 0):
        return False
    if field.kind in ("lighting", "point") or field.is_alone:
        return True
    # Those who have a wild type know their times.
    is_experiment = max(map(control_score, field.prefixes)) > 1
    if field.fills_days and (is_experiment or 1 < numbers[0] <= 48):
        return True
    if field.kind == "joined" and not is_experiment:
        return numbers[0] == 0 and field.is_repeated
    has_second = all(_SECOND_COUNT.search(_rest(match)) for match in field.found)
    return field.is_repeated and (numbers[0] != 1 or (has_second and len(numbers) > 3))


def _rest(match: re.Match[str]) -> str:
    return match.string[: match.start()] + CUT + match.string[match.end() :]


def _is_certain(field: Candidate) -> bool:
    numbers = field.numbers
    if field.has_odd_fractions or field.is_other:
        return False
    if field.kind == "scale":
        # CT101, CT102 and CT131 are controls.
        steps = np.diff(numbers)
        is_coded = numbers[-1] > 100 and len(steps) and steps.min() == 1 and steps.max() > 4
        is_clock = any(match["unit"] for match in field.found)
        return is_clock or not (is_coded or other_reading(numbers) or field.may_number_people)
    if field.kind == "lighting":  # or someone's initials
        is_regular = numbers[0] == 0 or field.is_repeated or is_schedule(numbers)
        return bool(is_regular and len(numbers) > 2 and not field.counts_up)
    if field.kind in _LABELLED:
        is_odd = field.is_measured and field.kind != "clock"
        return not (field.ends_intervals or field.may_number_people or is_odd)
    if not is_schedule(numbers):
        return False
    if field.kind == "joined":  # a letter, as in P4 or E12, may stand for days
        return not field.may_be_ids and field.follows(r"(?i:[a-z]{2}|[hz])")
    return field.kind == "point" or field.is_alone or not field.may_be_ids


def _is_series(field: Candidate) -> bool:
    return len(field.numbers) > 1 and not (field.counts_up and len(field.numbers) < 12)


def _is_labelled_series(field: Candidate) -> bool:
    return field.kind in _LABELLED and _is_series(field)


def _likelihood(field: Candidate) -> tuple[bool, ...]:
    is_certain = _is_certain(field)
    is_long = _is_labelled_series(field) and len(field.numbers) > _MOST_DURATIONS
    return (
        is_long or (field.spans_a_day and (is_certain or field.is_repeated)),
        _is_labelled_series(field),
        is_certain and _is_series(field),
        field.kind in _LABELLED,
        len(field.found) == len(field.matches),
        len(field.numbers) > 2,
    )


def _texts(field: Candidate, is_certain: bool) -> list[str]:
    # Where every name has ZT-4, the dash joins; beside ZT4 it is a minus sign.
    dash_joins = all(match.groupdict().get("dash") for match in field.found)

    def text(match: re.Match[str]) -> str:
        part = {key: value or "" for key, value in match.groupdict().items()}
        scale = part.get("scale", "").upper() if is_certain or field.kind != "scale" else ""
        before = part.get("date", "") + (scale if len(scale) < 3 else scale[0] + "T")
        if not dash_joins:
            before += part.get("dash", "")
        if not is_certain:
            before += part.get("point", "")
        return before + written_number(match) + part.get("unit", "")

    return [text(match) if match else "" for match in field.matches]


def _regimes(field: Candidate) -> list[str]:
    """LD04 and DD04 are one time in two groups, whereas DD28 carries on from LD20."""
    scales = [
        match.groupdict().get("scale", "").upper() if match else "" for match in field.matches
    ]
    pairs = {(scale, number_of(m)) for scale, m in zip(scales, field.matches, strict=True) if m}
    are_groups = len(pairs) >= len(field.numbers) + 3
    return [f"_{scale}" if are_groups else "" for scale in scales]


def _with_days(field: TimeField) -> TimeField:
    days = [_DAY.search(rest) for rest in field.rests]
    is_everywhere = all(day for day, rest in zip(days, field.rests, strict=True) if rest)
    numbers = np.unique([float(day["day"]) for day in days if day])
    is_second_only = list(numbers) == [2]
    if len(numbers) > 1 and np.diff(numbers).min() > _LONGEST_PAUSE:
        return field
    # Among A1, B1 and C1, a D1 is no day.
    if not (is_everywhere or is_second_only or any(day and day["word"] for day in days)):
        return field
    times, rests = list(field.times), list(field.rests)
    for index, day in enumerate(days):
        if day:
            times[index] = f"day {day['day']} {times[index]}"
            rests[index] = rests[index][: day.start()] + rests[index][day.end() :]
    return replace(field, times=times, rests=rests)
