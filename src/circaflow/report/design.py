"""A study's samples as the report sees them: when, in which group, and what else differs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from circaflow.notes import collected_notes
from circaflow.rhythm.conditions import Conditions, read_conditions
from circaflow.rhythm.settings import ModelSettings
from circaflow.stats import circular

_MOST_CYCLES_SHOWN = 4


@dataclass(frozen=True)
class Design:
    """The samples that were analysed. Their `time` is recorded, `is_internal`, or missing."""

    samples: pd.DataFrame
    settings: ModelSettings
    is_internal: bool = False
    dark_phase: tuple[float, float] | None = None

    @property
    def period(self) -> float:
        return self.settings.period

    @property
    def time(self) -> np.ndarray:
        return self.samples["time"].to_numpy(float)

    @property
    def has_time(self) -> bool:
        return not np.isnan(self.time).any()

    @cached_property
    def conditions(self) -> Conditions:
        with collected_notes(silent=True):
            return read_conditions(self.samples, self.settings)

    @property
    def is_continuous(self) -> bool:
        return self.conditions.codes is None

    @property
    def names(self) -> list[str]:
        """The conditions that have a curve, as the result tables' suffixes name them."""
        return list(self.conditions.points)[self.is_continuous :]

    @cached_property
    def labels(self) -> list[str]:
        if self.is_continuous:
            return [f"{word} {self.conditions.contrasts[0].name}" for word in ("lower", "higher")]
        return [name or "all samples" for name in self.names]

    @cached_property
    def codes(self) -> np.ndarray:
        """Each sample's place in `labels`. A continuous condition is cut at its median."""
        if self.conditions.codes is not None:
            return self.conditions.codes
        measure = self.conditions.columns[:, 1]
        return (measure >= max(np.median(measure), np.unique(measure)[1])).astype(int)

    @property
    def groups(self) -> np.ndarray:
        return np.array(self.labels)[self.codes]

    @property
    def is_folded(self) -> bool:
        """Whether plots lay all cycles on top of each other. A course of a few days keeps them."""
        span = np.ptp(self.time)
        strays = self.time.min() < 0 or self.time.max() > self.period
        return bool(span > _MOST_CYCLES_SHOWN * self.period or (span < self.period and strays))

    @property
    def shown_time(self) -> np.ndarray:
        return circular.wrap(self.time, self.period) if self.is_folded else self.time

    @property
    def time_label(self) -> str:
        return "Internal time (h)" if self.is_internal else "Time (h)"

    @property
    def peak_label(self) -> str:
        return "Peak (h of internal time)" if self.is_internal else "Peak time (h)"


def read_design(
    samples: pd.DataFrame, config: Mapping[str, Any], phases: pd.Series | None = None
) -> Design:
    """Use the recorded times if most samples have one, and otherwise any inferred `phases`."""
    settings = ModelSettings.from_config(config)
    is_timed = samples["time"].notna()
    if is_timed.mean() > 0.5:
        dark = config.get("dark_phase")
        return Design(samples[is_timed], settings, dark_phase=dark and (dark[0], dark[1]))
    settings = replace(settings, period=24, drift=False)
    hours = np.nan if phases is None else phases
    return Design(samples.assign(time=hours), settings, is_internal=phases is not None)


def analysed(frame: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The columns of the design's samples, with no copy where those are all."""
    return frame if frame.columns.equals(design.samples.index) else frame[design.samples.index]
