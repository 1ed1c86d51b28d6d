"""Finding the groups in a set of sample names: what is left without IDs and replicates."""

import re

from circaflow.study.name_counts import find_counts
from circaflow.study.name_ids import GONE, tidied, without, without_ids, without_stages

_LONE_LETTER = re.compile(rf"(?<![^\W_])[A-Za-z](?={GONE})")


def find_groups(rests: list[str], times: list[str]) -> tuple[list[str], list[str]]:
    """Name each sample's group, from its name with `CUT` in place of its time.

    A field that may count either replicates or groups is only in the second of the two readings.
    """
    short = long = without_ids(rests, times)
    for count in find_counts(long):
        # Once names of one time fall together, the replicates have been found.
        own = [(times[index], tidied(long[index])) for index in count.field]
        has_replicates = len(set(own)) < 0.75 * len(own)
        if count.is_only_one or (not has_replicates and count.looks_like_replicates):
            short, long = without(count.field, short), without(count.field, long)
        elif not (has_replicates and count.looks_like_groups):
            short = without(count.field, short)
    short, long = _labels(without_stages(short, times)), _labels(long)
    return short if len(set(short)) < len(set(long)) else long, long


def _labels(rests: list[str]) -> list[str]:
    """The R of R1 goes too if all names have it, unlike the M of M1 beside F1."""
    letters = [set(_LONE_LETTER.findall(rest)) for rest in rests if rest]
    shared = set.intersection(*letters) if letters else set()
    return [tidied(_LONE_LETTER.sub(lambda m: GONE if m[0] in shared else m[0], r)) for r in rests]
