"""Each place in a set of sample names that holds a number, and so might hold the time."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from circaflow.study.name_ids import GONE
from circaflow.study.times import (
    DATE,
    HOURS,
    LIGHTING,
    MINUTES,
    POINT,
    SCALE,
    is_schedule,
)

# A word starts after a non-letter, or where the case changes.
_START = r"(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z]{2})|(?=ZT)))"
# A unit ends its word, unless a replicate follows at once, as in 4hA but not 4_HC.
_END = r"(?=(?:(?-i:(?<=\dh|hr|in))[a-d]|rep)?(?![a-z]))"
_SIGN = r"(?:(?<![^ _])-)?"
_NUMBER = r"(?P<number>{sign}(?<!\d)\d+{fraction})"
# The ways to write a time, surest first.
KINDS = {
    "scale": rf"{_START}(?P<scale>{SCALE})[ _.:=]*(?P<dash>-)?{_NUMBER}"
    r"(?P<unit>[:h][0-5]\d)?(?:h\b)?",
    "clock": rf"(?P<date>{DATE}[ t_]+)?{_NUMBER}"
    r"(?P<unit>(?::\d\d)*[ _]?[ap]m(?![a-z])|(?::[0-5]\d)+|h[0-5]\d(?!\d))",
    "unit": rf"(?:(?<![a-z])(?:{POINT})[ _=]?)?{_NUMBER}"
    rf"[ _-]?(?P<unit>{HOURS}|{MINUTES}|(?<=\d)[zc]t(?!\d)){_END}",
    "hour": rf"(?<![a-z])(?:hours?|hrs?)[ _.-]?{_NUMBER}",
    "lighting": rf"{_START}(?P<scale>{LIGHTING})[ _.-]?{_NUMBER}",
    "point": rf"(?<![a-z])(?P<point>{POINT})[ _.:=-]*{_NUMBER}",
    "bare": rf"(?<![a-z]){_NUMBER}(?![a-z]{{2}}|\d)",
    "joined": rf"(?:(?<=[a-z])|(?=\d+[a-z]{{2}})){_NUMBER}",
}
_FRACTIONS_OF_AN_HOUR = {0, 0.25, 0.33, 0.5, 0.67, 0.75}

Matches = list[re.Match[str] | None]


@dataclass(frozen=True)
class Candidate:
    kind: str
    matches: Matches
    has_odd_fractions: bool = False

    @cached_property
    def found(self) -> list[re.Match[str]]:
        return [match for match in self.matches if match]

    @cached_property
    def numbers(self) -> np.ndarray:
        return np.unique([number_of(match) for match in self.found])

    @cached_property
    def places(self) -> list[int | None]:
        return [match.end("number") if match else None for match in self.matches]

    @property
    def is_labelled(self) -> bool:
        return self.kind in ("scale", "clock", "unit", "hour")

    @property
    def is_in_all(self) -> bool:
        return len(self.found) == len(self.matches)

    @property
    def is_repeated(self) -> bool:
        return 2 * len(self.numbers) <= len(self.found)

    @property
    def is_alone(self) -> bool:
        return all(match.string.strip(f" _.-{GONE}") == match[0] for match in self.found)

    @cached_property
    def prefixes(self) -> set[str]:
        return {match.string[: match.start()] for match in self.found}

    def follows(self, pattern: str) -> bool:
        return all(re.search(f"{pattern}$", prefix) for prefix in self.prefixes)

    def precedes(self, pattern: str) -> bool:
        return all(re.match(pattern, match.string[match.end() :]) for match in self.found)

    @property
    def spans_a_day(self) -> bool:
        return bool(len(self.numbers) > 2 and np.ptp(self.numbers) >= 12)

    @property
    def fills_days(self) -> bool:
        """Every hour of whole days, in each group."""
        numbers, is_shared = self.numbers, self.is_repeated or len(self.prefixes) == 1
        is_hourly = len(numbers) >= 24 and (np.diff(numbers) == 1).all()
        return bool(is_shared and is_hourly and len(numbers) % 24 <= 1)


def number_of(match: re.Match[str]) -> float:
    is_minutes = (match.groupdict().get("unit") or "").lower().startswith("min")
    return float(written_number(match)) / (60 if is_minutes else 1)


def written_number(match: re.Match[str]) -> str:
    return re.sub(r"[^-\d]", ".", match["number"])


def candidates_of(kind: str, names: list[str]) -> Iterator[Candidate]:
    """Read 4.5 and 4p5 as decimals, unless the header as a whole shows two fields."""
    for field in _fields(kind, names, r"(?:[.,p]\d+)?"):
        written = [float(written_number(match)) for match in field.found]
        if set(np.round(np.mod(written, 1), 2)) <= _FRACTIONS_OF_AN_HOUR:
            yield field
            continue
        wholes = _fields(kind, names, r"(?!\d)")
        schedules = [whole for whole in wholes if is_schedule(whole.numbers)]
        parted = [whole for whole in schedules if len(whole.numbers) < len(field.numbers)]
        yield from parted or [replace(field, has_odd_fractions=bool(schedules))]


def _fields(kind: str, names: list[str], fraction: str) -> list[Candidate]:
    """The first match of each name, the second and so on, then the same from the end."""
    sign = "" if kind in ("scale", "lighting", "point", "hour", "joined") else _SIGN
    source = KINDS[kind].replace("{sign}", sign).replace("{fraction}", fraction)
    pattern = re.compile(source, re.IGNORECASE)
    found = [list(pattern.finditer(name)) for name in names]
    if kind == "scale":  # beside a ZT, a CT is a control's number
        found = [[m for m in own if m["scale"][0] in "zZ"] or own for own in found]
    counts = set(map(len, found)) - {0}
    fewest = min(counts, default=0)
    places = [*range(fewest), *(range(-fewest, 0) if len(counts) > 1 else ())]
    fields = [Candidate(kind, [own[place] if own else None for own in found]) for place in places]
    # A place that is the time in some names and a constant in others is less even than the time.
    return sorted(fields, key=lambda field: max(Counter(map(number_of, field.found)).values()))
