"""The result of an ordering, by either method."""

from dataclasses import dataclass, replace
from typing import Any, NotRequired, TypedDict, cast

import pandas as pd

from circaflow.errors import InputError
from circaflow.ordering.agreement import FEWEST_TIMES, accuracy
from circaflow.ordering.misalignment import recorded_times
from circaflow.ordering.model import PhaseModel
from circaflow.ordering.verdict import time_check
from circaflow.stats import circular

_FEWEST_ANCHORS = 3


class OrderingSummary(TypedDict):
    """The content of ``ordering.json``, beside the figures that are the method's own."""

    verdict: str
    reasons: list[str]
    method: str
    time_scale: str
    samples: int
    accuracy: NotRequired[dict[str, Any]]
    groups: NotRequired[dict[str, dict[str, Any]]]
    left_out: NotRequired[list[str]]
    misalignment: NotRequired[dict[str, dict[str, Any]]]
    notes: NotRequired[list[str]]
    prior: NotRequired[str]


@dataclass(frozen=True)
class Ordering:
    """Phases in hours of internal time, and whether to believe them."""

    method: str
    phases: pd.DataFrame
    """Indexed by sample: `phase`, and its 90% interval from `phase_low` on to `phase_high`."""
    is_ordered: bool
    reasons: list[str]
    quality: dict[str, Any]
    genes: pd.DataFrame
    """The genes that the ordering rests on."""
    null: pd.DataFrame
    """The verdict's statistics: the cohort's own in row 0, then those of each shuffle."""
    model: PhaseModel | None = None

    @property
    def verdict(self) -> str:
        return "ordered" if self.is_ordered else "not_ordered"

    def summary(self) -> OrderingSummary:
        head = {"verdict": self.verdict, "reasons": self.reasons, "method": self.method}
        scope = {"time_scale": "internal", "samples": len(self.phases)}
        return cast(OrderingSummary, head | scope | self.quality)

    def require_ordered(self) -> None:
        require_ordered(self.verdict, self.reasons)


def require_ordered(verdict: str, reasons: list[str]) -> None:
    if verdict != "ordered":
        raise InputError(f"Nothing is built on a failed ordering. {' '.join(reasons)}")


def with_recorded_times(
    ordering: Ordering, samples: pd.DataFrame, seed: int, may_fail: bool = True
) -> Ordering:
    """Set any recorded times beside the phases, which they never change.

    They give the accuracy and, as `clock_time`, every sample's estimated time of day. The default
    method's verdict fails if the phases do not follow them, where it `may_fail`.
    """
    time = recorded_times(samples)
    known = time.dropna()
    if len(known) < _FEWEST_ANCHORS:
        return ordering
    phases = ordering.phases.assign(recorded_time=circular.wrap(time))
    quality = dict(ordering.quality)
    if len(known) >= FEWEST_TIMES:
        quality["accuracy"] = accuracy(phases.loc[known.index, "phase"], known, seed=seed)
        if may_fail and ordering.method == "clock":
            passed, praise, complaint = time_check(phases.loc[known.index, "phase"], known)
            reasons = [*ordering.reasons, praise] if ordering.is_ordered else ordering.reasons
            if not passed:
                reasons = [complaint] if ordering.is_ordered else [*reasons, complaint]
            ordering = replace(ordering, is_ordered=ordering.is_ordered and passed, reasons=reasons)
    # CYCLOPS does not know its direction, so there enough recorded times must settle it.
    is_directed = ordering.method != "cyclops"
    if ordering.is_ordered and (is_directed or "accuracy" in quality):
        is_reversed = not is_directed and quality["accuracy"]["reversed"]
        forward = -phases["phase"] if is_reversed else phases["phase"]
        lag = circular.mean(phases["recorded_time"] - forward)
        phases["clock_time"] = circular.wrap(forward + lag)
        if ordering.model is not None:
            ordering = replace(ordering, model=replace(ordering.model, lag=lag))
    return replace(ordering, phases=phases, quality=quality)
