"""Finding the groups in a set of sample names: what is left without IDs and replicates."""

import re
from collections import defaultdict
from collections.abc import Iterator
from string import ascii_lowercase

from circaflow.study.controls import control_score
from circaflow.study.name_times import CUT

# A word that announces the number or letter of a replicate, an animal or a library.
NUMBERING = re.compile(
    r"(?<![a-z])(?:(?:(?:bio|tech)[a-z]*[ _.-]*)?rep(?:l|licate|eat)?|sample|mouse|animal|rat|fly"
    r"|plant|subject|donor|patient|pool|lib(?:rary)?|lane|run|id)[ _.#-]*(?:\d+|[a-z](?![a-z\d]))"
    r"|(?<![a-z])(?:[bt]?r|[sn#]|gsm|[sed]rr|l(?=00))\d+(?![a-z\d])",
    re.IGNORECASE,
)
_WORD = re.compile(r"[^\W_]+")
_COUNTER = re.compile(r"(?<![^\W_])(?P<value>\d+[a-d]?|[A-Za-z])(?![^\W_]|[+/])")
_NUMBERED_WORD = re.compile(r"(?<![^\W_])(?P<stem>[^\W_]*[^\W\d_])(?P<value>\d+)(?![^\W_]|-/|[+/])")
_GENE_FAMILY = re.compile(r".*(?:per|cry|bmal|dec|nr1d)", re.IGNORECASE)
_GONE = "\1"
_MOST_NUMBERED_GROUPS = 5

# One place in the names: its match in each name that has it, by the name's position.
Field = dict[int, re.Match[str]]


def find_groups(rests: list[str], times: list[str]) -> list[str]:
    """Name each sample's group, from its name with `CUT` in place of its time."""
    cells = list(zip(times, (NUMBERING.sub(_GONE, rest) for rest in rests), strict=True))
    has_replicates = len(set(cells)) < len(set(zip(times, rests, strict=True)))
    rests = [rest for _, rest in cells]
    for pattern in (_NUMBERED_WORD, _COUNTER, _WORD):
        while ids := next((f for f in _fields(pattern, rests) if _is_id(f, times)), None):
            rests = _without(ids, rests)
    # One field counts the replicates. Beside it, the numbers in Cry1 and Cry2 name groups.
    for field in [*_fields(_COUNTER, rests), *_fields(_NUMBERED_WORD, rests)]:
        if not has_replicates and _counts_replicates(field, len(list(filter(None, rests)))):
            rests, has_replicates = _without(field, rests), True
    for field in _fields(_NUMBERED_WORD, rests):
        if _numbers_controls(field):
            rests = _without(field, rests)
            break
    return list(map(_tidied, rests))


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
    times_of = defaultdict(set)
    for index, match in field.items():
        times_of[match[0]].add(times[index])
    at_one_time = sum(len(times_of[match[0]]) == 1 for match in field.values())
    has_course = len({times[index] for index in field}) >= 3
    differs_in_all = len(times_of) == len(times) > 2
    return differs_in_all or (has_course and at_one_time > 0.6 * len(field))


def _counts_replicates(field: Field, samples: int) -> bool:
    matches = list(field.values())
    values = {match["value"].lower() for match in matches}
    if "stem" in matches[0].groupdict():
        stems = {match["stem"] for match in matches}
        is_varied = len({match[0] for match in matches}) > len(stems)
        if len(field) < samples or not is_varied or any(map(_GENE_FAMILY.fullmatch, stems)):
            return False
    if all(value.isalpha() for value in values):
        # Replicates are lettered from A on, after the time, while F and M are sexes.
        follows_time = all(CUT in match.string[: match.start()] for match in matches)
        return follows_time and values == set(ascii_lowercase[: len(values)])
    if not all(value[0].isdecimal() for value in values):
        return False
    numbers = {int(value.rstrip("abcd")[:9]) for value in values}
    are_close = max(numbers) - min(numbers) < 2 * len(numbers)
    is_a_count = are_close or len(numbers) > _MOST_NUMBERED_GROUPS
    return is_a_count and (len(values) > 1 or numbers == {1} or len(field) < samples)


def _numbers_controls(field: Field) -> bool:
    """WT1 and WT2 are replicates, whatever else the names number."""
    controls = [match for match in field.values() if control_score(match["stem"]) > 1]
    stems = {match["stem"] for match in controls}
    return len({match[0] for match in controls}) > len(stems) and not any(
        _GENE_FAMILY.fullmatch(match["stem"]) for match in field.values()
    )


def _without(field: Field, rests: list[str]) -> list[str]:
    """Blank out a field, and leave all else in its place."""
    rests = list(rests)
    for index, match in field.items():
        start, end = match.span("value" if "value" in match.groupdict() else 0)
        rests[index] = rests[index][:start] + _GONE * (end - start) + rests[index][end:]
    return rests


def _tidied(rest: str) -> str:
    parts = re.split(f"[{CUT}{_GONE}]", rest)
    # The dashes of Bmal1-/- stay.
    edges = r"^[\s_.,;:|)\]/-]+|(?:[\s_.,;:|(\[]|(?<!/)-)+$"
    trimmed = (re.sub(edges, "", part) for part in parts)
    return "_".join(re.sub(r"_+", "_", part) for part in trimmed if part)
