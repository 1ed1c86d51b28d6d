"""Blanking out what identifies a sample, in names that have `CUT` in place of their time."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import pandas as pd

from circaflow.errors import InputError
from circaflow.study.times import comes_back, is_schedule, parse_times

CUT, GONE = "\0", "\1"  # where the time was, and where an ID or a replicate's number was

LABELS = "rsnm"  # of a replicate, a sample or a mouse, as in R1
_REPLICATE = re.compile(
    r"(?<![a-z])(?:(?:bio|tech)[a-z]*[ _.-]*)?rep(?:l|licate|eat)?[ _.#-]*(?:\d+|[a-z](?![a-z\d]))"
    r"|(?<![^\W_])(?:1st|2nd|3rd|[4-9]th|\d[ _]?of[ _]?\d)(?![^\W_])",
    re.IGNORECASE,
)
# These words announce the number or letter of an animal or a library, but may also name a group.
NUMBERING_LABEL = (
    r"(?<![a-z])(?P<label>sample|mouse|animal|rat|fly|fish|plant|subj(?:ect)?|donor|patient"
    r"|participant|volunteer|pool|lib(?:rary)?|lane|run|id|bio|tech|set|expt?|dish|plate|batch|cage"
    r"|well|(?:[bt]r|gsm|[sed]rr)(?=\d)|l(?=00)|#)[ _.#-]*"
)
_NUMBERED = re.compile(rf"{NUMBERING_LABEL}(?P<value>\d+|[a-z])(?![a-z\d])", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
# Narrowest first, so that WT17 keeps its WT.
_PARTS = (
    re.compile(r"(?<=[^\W\d_])\d+(?![^\W_]|-/|[+/])"),
    re.compile(r"(?<![^\W_])(?:\d+[a-d]?|[A-Za-z])(?![^\W_]|[+/])"),
    _WORD,
)

# One place in the names: its match in each name that has it, by the name's position.
Field = dict[int, re.Match[str]]


def without_ids(rests: list[str], times: list[str]) -> list[str]:
    rests = without_numbering(rests)
    for pattern in _PARTS:
        while ids := next((f for f in _fields(pattern, rests) if _is_id(f, times)), None):
            rests = without(ids, rests)
    return rests


def without_numbering(names: list[str]) -> list[str]:
    """Blank out rep1 and mouse_7, but not the sexes of Rat_M and Rat_F, or the gene Id2."""
    names = [_REPLICATE.sub(blank, name) for name in names]
    values = defaultdict(list)
    for name in names:
        for match in _NUMBERED.finditer(name):
            values[match["label"].lower()].append(match["value"].lower())
    numbering = {label for label, own in values.items() if _is_numbering(own, len(names))}
    return [
        _NUMBERED.sub(lambda m: blank(m) if m["label"].lower() in numbering else m[0], name)
        for name in names
    ]


def _is_numbering(values: list[str], samples: int) -> bool:
    distinct = set(values)
    if len(distinct) == 1:
        return len(values) >= samples
    if all(map(str.isalpha, distinct)):
        return "a" in distinct
    numbers = [int(value[:9]) for value in distinct if value.isdecimal()]
    return not is_schedule(numbers)  # as in fly_4_1


def blank(match: re.Match[str]) -> str:
    return GONE * len(match[0])


def without_stages(rests: list[str], times: list[str]) -> list[str]:
    """Blank out words that each go with a part of the day, as in light_ZT2 and dark_ZT14."""
    try:
        hours = parse_times(pd.Series(times))
    except InputError:  # which is raised again where the times are used
        return rests
    for field in _fields(_WORD, rests):
        words = pd.Series({index: match[0] for index, match in field.items()})
        own = hours[words.index]
        if 1 < words.nunique() < own.nunique() and not comes_back(words, own):
            rests = without(field, rests)
    return rests


def without(field: Field, rests: list[str]) -> list[str]:
    """Blank out a field, and leave all else in its place."""
    rests = list(rests)
    for index, match in field.items():
        rest = rests[index]
        rests[index] = rest[: match.start()] + blank(match) + rest[match.end() :]
    return rests


def _fields(pattern: re.Pattern[str], rests: list[str]) -> Iterator[Field]:
    """Line the matches up on each side of the time: from the last, then from the first."""
    fields: dict[tuple[bool, bool, int], Field] = defaultdict(dict)
    for index, rest in enumerate(rests):
        cut = rest.find(CUT)
        for is_before, span in ((False, (cut, len(rest))), (True, (0, max(cut, 0)))):
            matches = list(pattern.finditer(rest, *span))
            for place, match in enumerate(matches):
                fields[False, is_before, len(matches) - place][index] = match
                fields[True, is_before, place][index] = match
    return (fields[key] for key in sorted(fields))


def _is_id(field: Field, times: list[str]) -> bool:
    """A group comes back at other times. An animal, a cage or a library does not."""
    words = {index: stem_of(match) + match[0] for index, match in field.items()}
    times_of = defaultdict(set)
    for index, word in words.items():
        times_of[word].add(times[index])
    at_one_time = sum(len(times_of[word]) == 1 for word in words.values())
    has_course = len({times[index] for index in field}) >= 3
    differs_in_all = len(times_of) == len(times) > 2
    return differs_in_all or (has_course and at_one_time > 0.6 * len(field))


def stem_of(match: re.Match[str]) -> str:
    """The start of the word that a match ends."""
    return re.split(r"[\W_]", match.string[: match.start()])[-1]


@lru_cache(maxsize=4096)
def tidied(rest: str) -> str:
    parts = re.split(f"[{CUT}{GONE}]", rest)
    # The dashes of Bmal1-/- stay.
    edges = r"^[\s_.,;:|)\]/-]+|(?:[\s_.,;:|(\[]|(?<!/)-)+$"
    trimmed = (re.sub(edges, "", part) for part in parts)
    return "_".join(re.sub(r"_+", "_", part) for part in trimmed if part)
