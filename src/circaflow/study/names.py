"""Names of samples and groups: what they tell, and how to match them when respelled."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

import pandas as pd

from circaflow.errors import InputError, listing, suggestion
from circaflow.study.name_groups import find_groups
from circaflow.study.name_ids import CUT
from circaflow.study.name_stems import stems, without_paths
from circaflow.study.name_times import TimeField, find_time_field

SHORT_CONDITION, LONG_CONDITION = "short_condition", "long_condition"
# Columns that were computed from the samples. Alone, SD is sleep deprivation or short days.
_SUMMARY = r"mean|avg|average|median|sem|std|st(?:d.?|.)?dev|log.?fc|p.?val(?:ue)?|p.?adj|fdr"
_YAML_WORDS = {True: {"true", "yes", "on", "y"}, False: {"false", "no", "off", "n"}}


def split_names(names: Sequence[str]) -> pd.DataFrame:
    """Take the `time` and the `condition` from a whole set of names or titles, as text.

    Numbers that may or may not be hours come in a third column, `time_point`, and leave `time`
    empty. Groups that may only be replicates come in `long_condition`. Nothing is refused here.

    >>> split_names(["WT1_ZT4", "WT2_ZT4", "KO1_ZT_10", "KO2_ZT_10"]).to_numpy().tolist()
    [['ZT4', 'WT'], ['ZT4', 'WT'], ['ZT10', 'KO'], ['ZT10', 'KO']]
    """
    table = pd.DataFrame("", index=list(names), columns=["time", "condition"], dtype=object)
    if field := _time_field(tuple(names)):
        table["time" if field.is_certain else "time_point"] = field.times
        table["condition"], long = find_groups(field.rests, field.times)
        if long != list(table["condition"]):
            table[LONG_CONDITION] = long
        table[_are_summaries(names)] = ""
    return table


def named_groups(names: Sequence[str], times: Sequence[str]) -> tuple[list[str], list[str]]:
    """Both readings of the groups in names whose times are known, even if the names lack them."""
    field = _time_field(tuple(names))
    if field and (field.is_certain or len(set(field.times)) == len(set(times))):
        return find_groups(field.rests, field.times)
    return find_groups([CUT + stem for stem in stems(names)], list(times))


def _are_summaries(names: Sequence[str]) -> list[bool]:
    def has(words: str) -> list[bool]:
        pattern = re.compile(rf"(?<![a-z])(?:{words})(?![a-z])", re.IGNORECASE)
        return [bool(pattern.search(name)) for name in names]

    found = has(f"{_SUMMARY}|s[de]") if any(has(_SUMMARY)) else []
    if found and all(found):  # the means are all there is
        found = [not is_mean for is_mean in has("mean|avg|average|median")]
    return found if any(found) and not all(found) else [False] * len(names)


def timed_names(names: Sequence[str], or_guesses: bool = False) -> list[str]:
    """Those of a set of names that hold a time."""
    field = _time_field(tuple(names))
    if field is None or not (field.is_certain or or_guesses):
        return []
    return [name for name, time in zip(names, field.times, strict=True) if time]


@lru_cache(maxsize=8)  # a header is judged for its layout, then read for its sheet
def _time_field(names: tuple[str, ...]) -> TimeField | None:
    return find_time_field(stems(names))


def _by_plain_name(names: set[object]) -> dict[str, list[object]]:
    """Key samples by what is left of their names after a path, R's make.names and lost zeros."""
    alike = defaultdict(list)
    texts = without_paths([str(name).strip() for name in names], is_shortest=True)
    for name, text in zip(names, texts, strict=True):
        text = re.sub(r"^x(?=[\W\d_])", "", re.sub(r"[\W_]", ".", text.casefold()))
        alike[text.lstrip("0") or "0" if text.isdigit() else text].append(name)
    return alike


def match_names(wanted: Iterable[object], present: Iterable[object]) -> dict[object, object]:
    """Map each wanted name to the present one that is the same, or the only one that is alike.

    >>> match_names(["1-a", "B", "c"], ["X1.a", "b"])
    {'1-a': 'X1.a', 'B': 'b'}
    """
    wanted, available = list(wanted), set(present)
    exact = available.intersection(wanted)
    offered, asked = _by_plain_name(available - exact), _by_plain_name(set(wanted) - exact)
    alike = {
        names[0]: offered[key][0]
        for key, names in asked.items()
        if len(names) == 1 and len(offered.get(key, ())) == 1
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
