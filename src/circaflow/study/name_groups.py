"""Finding the groups in a set of sample names: what is left without IDs and replicates."""

import re
from collections.abc import Iterable

from circaflow.study.name_counts import LABELS, find_counts
from circaflow.study.name_ids import GONE, tidied, without, without_ids, without_stages


def find_groups(rests: list[str], times: list[str]) -> tuple[list[str], list[str]]:
    """Name each sample's group, from its name with `CUT` in place of its time.

    A field that may count either replicates or groups is only in the second of the two readings.
    """
    short = long = without_ids(rests, times)
    for count in find_counts(long):
        # Once names of one time fall together, the replicates have been found.
        own = [(times[index], tidied(long[index])) for index in count.field]
        has_replicates = len(set(own)) < 0.75 * len(own)
        if count.is_no_group or (not has_replicates and count.looks_like_replicates):
            short, long = without(count.field, short), without(count.field, long)
        elif not (has_replicates and count.looks_like_groups):
            short = without(count.field, short)
    short, long = _labels(without_stages(short, times), times), _labels(long, times)
    return short if len(set(short)) < len(set(long)) else long, long


def _labels(rests: list[str], times: list[str]) -> list[str]:
    """Drop the R of R1 too, unless that joins two groups at one time."""

    def cells(names: Iterable[str]) -> int:
        return len(set(zip(times, map(tidied, names), strict=True)))

    for letter in LABELS:
        bare = [re.sub(rf"(?i)(?<![^\W_]){letter}(?={GONE})", GONE, rest) for rest in rests]
        rests = bare if cells(bare) == cells(rests) else rests
    return list(map(tidied, rests))
