"""Matching names that a person, R, a spreadsheet or YAML has respelled."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from circaflow.errors import InputError, listing, suggestion

_YAML_WORDS = {True: {"true", "yes", "on", "y"}, False: {"false", "no", "off", "n"}}


def _plain_name(name: object) -> str:
    """What is left of a sample's name after R's make.names, a BAM path and lost zeros."""
    text = str(name).strip().casefold()
    if text.endswith(".bam"):
        text = re.sub(r"[._]?(aligned|sorted).*bam$|\.bam$", "", text.rpartition("/")[2])
    text = re.sub(r"^x(?=[\W\d_])", "", re.sub(r"[\W_]", ".", text))
    return text.lstrip("0") or "0" if text.isdigit() else text


def match_names(wanted: Iterable[object], present: Iterable[object]) -> dict[object, object]:
    """Map each wanted name to the present one that is the same, or the only one that is alike.

    >>> match_names(["1-a", "B", "c"], ["X1.a", "b"])
    {'1-a': 'X1.a', 'B': 'b'}
    """
    wanted, available = list(wanted), set(present)
    exact = available.intersection(wanted)
    offered, asked = defaultdict(list), defaultdict(list)
    for name in available - exact:
        offered[_plain_name(name)].append(name)
    for name in set(wanted) - exact:
        asked[_plain_name(name)].append(name)
    alike = {
        names[0]: offered[key][0]
        for key, names in asked.items()
        if len(names) == 1 and len(offered[key]) == 1
    }
    return {name: alike.get(name, name) for name in wanted if name in exact or name in alike}


def matching_levels(value: object, levels: Iterable[str]) -> list[str]:
    """Find the levels that a config value means. YAML reads ``no`` as False and ``01`` as 1."""
    levels = list(levels)
    if isinstance(value, bool):
        return [level for level in levels if level.casefold() in _YAML_WORDS[value]]
    text = str(value).strip()
    if text in levels:
        return [text]
    if isinstance(value, int | float):
        numeric = [level for level in levels if re.fullmatch(r"-?\d+(\.\d+)?", level)]
        return [level for level in numeric if float(level) == value]
    return [level for level in levels if level.casefold() == text.casefold()]


def find_level(value: object, levels: Sequence[str], what: str) -> str:
    """Find the one level that a config value means, or say which there are."""
    matches = matching_levels(value, levels)
    if len(matches) != 1:
        hint = suggestion(value, levels)
        known = f" The values are {listing(levels, most=30)}." if hint.startswith("Did") else ""
        raise InputError(f"{what}: there is no {str(value)!r}. {hint}{known}")
    return matches[0]
