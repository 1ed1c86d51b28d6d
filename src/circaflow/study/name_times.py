"""Choosing the field of a set of sample names that holds the time."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from circaflow.study.name_fields import KINDS, Candidate, candidates_of, number_of, written_number
from circaflow.study.name_ids import CUT, LABELS, blank, tidied, without_numbering
from circaflow.study.name_verdicts import could_be_time, is_certain
from circaflow.study.times import counts_from_one

_LONGEST_PAUSE = 2  # days further apart, such as 7 and 14, are stages to compare
_MOST_DURATIONS = 4  # more values with a unit are a course, however short
_JUDGED_NAMES = 200
_LETTER_AND_NUMBER = re.compile(rf"(?<![a-z])[{LABELS}]\d+(?![a-z\d])", re.IGNORECASE)
_DAY = re.compile(
    r"(?:(?<![a-z])(?P<word>day|cycle)[ _.-]?"
    # A D that stands apart from the time may as well be a donor, a strain or a receptor.
    rf"|(?:(?<![a-z])d(?=\d+[ _.-]?{CUT})|(?<={CUT}[ _.-])d)"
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
    some = names[:: 1 + len(names) // _JUDGED_NAMES]
    are_codes = 2 * len({_letters_among_digits(name) for name in some}) > len(some)
    for kind in KINDS:
        if kind == "bare":
            masked = [_LETTER_AND_NUMBER.sub(blank, name) for name in without_numbering(names)]
        # A number is read once, with its label or unit if it has one.
        taken = [candidate.places for candidate in candidates]
        found = [field for field in candidates_of(kind, masked) if could_be_time(field, are_codes)]
        candidates += [field for field in found if field.places not in taken]
        if any(all(_likelihood(candidate)) for candidate in candidates):
            break
    if not candidates:
        return None
    best = max(candidates, key=_likelihood)  # of equals, the first
    # Beside ZT0 and ZT12, or 2h and 4h, a longer series with a vaguer label may be anything.
    surer = takewhile(lambda other: other.kind != best.kind, candidates)
    is_sure = is_certain(best) and not any(map(_is_labelled_series, surer))
    times = _texts(best, is_sure)
    rests = [
        name[: match.start()] + label + CUT + name[match.end() :] if match else ""
        for name, match, label in zip(names, best.matches, _regimes(best), strict=True)
    ]
    return _with_named_days(TimeField(times, rests, is_sure), best.numbers[-1])


def _letters_among_digits(name: str) -> str:
    words = re.findall(r"[^\W_]+", name)
    return "".join(filter(str.isalpha, "".join(word for word in words if not word.isalpha())))


def _is_series(field: Candidate) -> bool:
    numbers = field.numbers
    return len(numbers) > 1 and not (counts_from_one(numbers) and len(numbers) < 12)


def _is_labelled_series(field: Candidate) -> bool:
    return field.is_labelled and _is_series(field)


def _likelihood(field: Candidate) -> tuple[bool, ...]:
    is_sure = is_certain(field)
    is_long = _is_labelled_series(field) and len(field.numbers) > _MOST_DURATIONS
    return (
        is_long or (field.spans_a_day and (is_sure or field.is_repeated)),
        _is_labelled_series(field),
        is_sure and _is_series(field),
        field.is_labelled,
        field.is_in_all,
        len(field.numbers) > 2,
    )


def _texts(field: Candidate, is_sure: bool) -> list[str]:
    # Where every name has ZT-4, the dash joins; beside ZT4 it is a minus sign.
    dash_joins = all(match.groupdict().get("dash") for match in field.found)

    def text(match: re.Match[str]) -> str:
        part = {key: value or "" for key, value in match.groupdict().items()}
        scale = part.get("scale", "").upper() if is_sure or field.kind != "scale" else ""
        before = part.get("date", "") + (scale if len(scale) < 3 else scale[0] + "T")
        if not dash_joins:
            before += part.get("dash", "")
        if not is_sure:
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


def _with_named_days(field: TimeField, last_hour: float) -> TimeField:
    days = [_DAY.search(rest) for rest in field.rests]
    numbers = np.unique([float(day["day"]) for day in days if day])
    if not len(numbers) or (len(numbers) > 1 and np.diff(numbers).min() > _LONGEST_PAUSE):
        return field
    times, rests = list(field.times), list(field.rests)
    for index, day in enumerate(days):
        if day:
            times[index] = f"day {day['day']} {times[index]}"
            rests[index] = rests[index][: day.start()] + rests[index][day.end() :]
    if any(day and day["word"] for day in days):
        return replace(field, times=times, rests=rests)
    # With no word, a day has 24 h and leaves the groups as they are: beside B6, D2 is a strain.
    dated, others = (
        {tidied(rest) for rest, day in zip(rests, days, strict=True) if rest and bool(day) == has}
        for has in (True, False)
    )
    are_days = last_hour <= 24 and (not others or dated & others)
    return replace(field, times=times, rests=rests) if are_days else field
