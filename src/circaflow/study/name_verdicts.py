"""Whether one field of a set of sample names is surely the time, or worth a question.

A label or an even schedule speaks for a time, and any other meaning makes that a guess.
Numbers with neither are asked about if they look planned, unlike those of replicates and people.
"""

import re

import numpy as np

from circaflow.study.controls import control_score
from circaflow.study.name_fields import Candidate
from circaflow.study.name_ids import NUMBERING_LABEL, stem_of
from circaflow.study.times import (
    LONGEST_HOURS,
    OTHER_UNIT,
    counts_from_one,
    ends_in_replicates,
    is_schedule,
    may_be_minutes,
    other_reading,
)
from circaflow.study.vocabulary import OTHER_LENGTHS

_LAST_USUAL_HOUR = 72
_SECOND_COUNT = re.compile(r"(?<![^\W_])(?:\d+|[A-Da-d])(?![^\W_])")
_OTHER_QUANTITY = rf"(?i:{OTHER_UNIT}|{OTHER_LENGTHS})"


def could_be_time(field: Candidate, are_codes: bool) -> bool:
    """Where names `are_codes`, labels and digits also fall by chance."""
    if field.kind == "scale" and (field.is_in_all or not (are_codes or _may_number_people(field))):
        return True
    if 2 * len(field.found) <= len(field.matches) or len({m[0] for m in field.found}) < 2:
        return False
    if field.is_labelled:
        return field.is_in_all or not _may_number_people(field)
    if is_schedule(field.numbers):
        return True
    is_vague = field.kind in ("bare", "joined")
    return not (is_vague and (are_codes or _is_other_quantity(field))) and _looks_planned(field)


def is_certain(field: Candidate) -> bool:
    numbers = field.numbers
    has_support = field.is_labelled or is_schedule(numbers)
    if field.kind == "lighting" and len(numbers) > 2:  # or someone's initials
        has_support |= numbers[0] == 0 or (field.is_repeated and not counts_from_one(numbers))
    return bool(has_support) and not _has_other_meaning(field)


def _has_other_meaning(field: Candidate) -> bool:
    if field.has_odd_fractions or _may_number_people(field):
        return True
    if field.kind == "scale":
        return not any(m["unit"] for m in field.found) and bool(other_reading(field.numbers))
    if field.kind == "unit" and other_reading(field.numbers):
        return True
    if field.kind in ("bare", "joined") and not field.is_alone:
        return _may_be_ids(field) or _has_unknown_label(field) or _is_other_quantity(field)
    return _ends_intervals(field) or _is_other_quantity(field)


def _looks_planned(field: Candidate) -> bool:
    numbers = field.numbers
    if len(numbers) < 3:
        return field.is_repeated and np.ptp(numbers) == 12
    if ends_in_replicates(numbers):
        return True
    if numbers[-1] > LONGEST_HOURS and numbers[0] != 0:
        return may_be_minutes(numbers)
    if field.kind in ("lighting", "point") or field.is_alone:
        return True
    # Samples are numbered with few gaps, while hours have wide ones.
    is_sparse = field.spans_a_day and np.median(np.diff(numbers)) > 1.5
    if is_sparse and (
        field.is_repeated or (field.kind == "bare" and numbers[-1] <= _LAST_USUAL_HOUR)
    ):
        return True
    # A cohort numbers its people in any way, but one with controls, or light and dark, has times.
    has_control = any(map(control_score, field.prefixes))
    is_experiment = has_control or set(map(stem_of, field.found)) == {"L", "D"}
    if field.fills_days and (
        is_experiment or (numbers[0] != 1 and numbers[-1] <= _LAST_USUAL_HOUR)
    ):
        return True
    if field.kind == "joined" and not is_experiment:
        return numbers[0] == 0 and field.is_repeated
    rests = (f"{m.string[: m.start()]} {m.string[m.end() :]}" for m in field.found)
    has_second = all(map(_SECOND_COUNT.search, rests))
    return field.is_repeated and (numbers[0] != 1 or (has_second and len(numbers) > 3))


def _is_other_quantity(field: Candidate) -> bool:
    """As in day_4, PMI4h or 4mg. The weeks of 8wk_4h have a number of their own."""
    if field.follows(rf"(?<![^\W_]){_OTHER_QUANTITY}[ _.-]?"):
        return True
    return not field.is_labelled and field.precedes(rf"[ _-]?{_OTHER_QUANTITY}(?![^\W_])")


def _has_unknown_label(field: Candidate) -> bool:
    """Visit4 and 6M, unlike WT4, H4, or 4A beside 4B."""
    after = {re.split(r"[\W_]", match.string[match.end() :])[0] for match in field.found}
    if len(after) == 1 and min(after).isalpha():
        return True
    is_known = any(map(control_score, map(stem_of, field.found))) or field.follows("(?i:h|z)")
    return field.kind == "joined" and not is_known


def _may_be_ids(field: Candidate) -> bool:
    """Every other patient is 2, 4, 6 too. IDs do not come back, and only samples count from 0."""
    numbers = field.numbers
    if field.is_repeated:
        return False
    if numbers[0] == 0:
        return field.follows(f"(?i:{NUMBERING_LABEL})")
    is_padded = any(re.match(r"0\d\d", match["number"]) for match in field.found)
    return bool(is_padded or len(field.prefixes) > 1 or numbers[0] <= 2 == numbers[1] - numbers[0])


def _may_number_people(field: Candidate) -> bool:
    """Controls are CT1, CT2 and CT5, CT101 and CT131, or 1H and 2H."""
    numbers = field.numbers
    if not all(re.match(r"(?i:ct)|\d+[ _-]?H$", match[0]) for match in field.found):
        return False
    is_dense = 0 < numbers[0] < 4 and np.ptp(numbers) < 1.5 * len(numbers)
    is_coded = numbers[0] > 100 and len(set(np.diff(numbers))) > 1
    return bool(is_coded or (is_dense and not (field.fills_days and field.is_repeated)))


def _ends_intervals(field: Candidate) -> bool:
    """In 0-4h and 4-8h, a sample may be from the end, or from all of the interval."""
    before = [re.search(r"(\d+)-$", prefix) for prefix in field.prefixes]
    starts = {float(start[1]) for start in before if start}
    return all(before) and len(starts) == len(field.numbers) and {*field.numbers[:-1]} < starts
