"""From a fit and cutoffs to the three result tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from circaflow.errors import InputError, suggestion
from circaflow.rhythm.fitting import RhythmFit, suffixed
from circaflow.rhythm.labels import CYCLES_P, change_labels
from circaflow.rhythm.settings import CUTOFFS
from circaflow.rhythm.status import OK
from circaflow.stats.multiple_testing import benjamini_hochberg

# Of the error budget, the share that all genes get alike. A flipped rhythm has no pooled one.
_EVEN_SHARE = 0.25
_HALF_WEIGHT_P = 0.01

_CHANGE_COLUMNS = [
    *("f", "p_amplitude_change", "p_peak_shift", "spline_amplitude_change", "spline_peak_shift"),
    "p_any_change",
]


@dataclass(frozen=True)
class RhythmResults:
    """The result tables, indexed by gene. The differential ones are empty with no condition."""

    rhythm: pd.DataFrame
    differential_rhythm: pd.DataFrame
    differential_expression: pd.DataFrame
    cutoffs: dict[str, float]
    record: dict[str, Any]


def resolve_cutoffs(record: Mapping[str, Any], given: Mapping[str, float]) -> dict[str, float]:
    """Complete `given` with the preset's cutoffs: 10% throughout, or those of the paper."""
    for name in set(given) - set(CUTOFFS):
        raise InputError(f"There is no cutoff {name!r}. {suggestion(name, CUTOFFS)}")
    for name, value in given.items():
        if name != "amplitude" and not 0 < value <= 1:
            raise InputError(f"The cutoff {name!r} is a q-value, such as 0.05, not {value!r}.")
    cutoffs = dict.fromkeys(CUTOFFS, 0.1) | {"amplitude": 0.0, "rhythm_in_both": 0.2}
    if record["preset"] == "published":
        cutoffs["differential_expression"] = 0.01
        if record["rhythm_test"] == "rain":
            cutoffs["rhythm"] = 0.01
        elif record["is_continuous"]:
            cutoffs["amplitude"] = 0.05  # the paper's 0.1 is from trough to peak
    return cutoffs | dict(given)


def call_genes(fit: RhythmFit, cutoffs: Mapping[str, float] | None = None) -> RhythmResults:
    """Add q-values, calls and labels. In `published`, each step picks the next one's genes."""
    cutoffs = resolve_cutoffs(fit.record, cutoffs or {})
    rhythm = _rhythm_table(fit, cutoffs)
    rhythms, levels = [], []
    for name, statistics in fit.contrasts.items():
        rhythms.append(_differential_rhythm(name, statistics, rhythm, fit.record, cutoffs))
        levels.append(_differential_expression(name, statistics, rhythms[-1], fit.record, cutoffs))
    empty = pd.DataFrame(columns=["contrast", "p", "q", "status"]).rename_axis("gene")
    return RhythmResults(
        rhythm, pd.concat(rhythms or [empty]), pd.concat(levels or [empty]), cutoffs, fit.record
    )


def cycles_in(rhythm: pd.DataFrame, condition: str) -> pd.Series:
    """Mark the rhythmic genes of a rhythm table that show their rhythm in this condition."""
    if condition and f"significant_{condition}" in rhythm:
        return rhythm[f"significant_{condition}"].eq(True)
    return rhythm["significant"].eq(True) & (rhythm[suffixed("p", condition)] <= CYCLES_P)


def _tested(p: pd.Series, status: Any, cutoff: float, weights: Any = None) -> pd.DataFrame:
    p = p.where(status == OK)
    q = benjamini_hochberg(p, weights)
    return pd.DataFrame({"status": status, "p": p, "q": q, "significant": q <= cutoff})


def _rhythm_table(fit: RhythmFit, cutoffs: dict[str, float]) -> pd.DataFrame:
    statistics = fit.rhythm
    table = _tested(statistics["p"], statistics["status"], cutoffs["rhythm"])
    if cutoffs["amplitude"]:
        column = "spline_amplitude" if fit.record["preset"] == "published" else "amplitude"
        names = (
            [column]
            if column in statistics
            else [f"{column}_{name}" for name in fit.record["conditions"]]
        )
        table["significant"] &= statistics[names].max(axis=1) >= cutoffs["amplitude"]
    table = pd.concat([table, statistics.drop(columns=["p", "status"])], axis=1)
    if "rain_p" in table:
        table["rain_q"] = benjamini_hochberg(table["rain_p"])
    names = [f"p_{name}" for name in fit.record["conditions"] if name]
    if names:
        table["q_max"] = benjamini_hochberg(statistics[names].max(axis=1, skipna=False))
    return table


def _differential_rhythm(
    name: str,
    statistics: pd.DataFrame,
    rhythm: pd.DataFrame,
    record: Mapping[str, Any],
    cutoffs: dict[str, float],
) -> pd.DataFrame:
    status, weights = statistics["status"], None
    is_published = record["preset"] == "published"
    if is_published:
        status = status.mask((status == OK) & ~rhythm["significant"], "not_rhythmic")
    else:
        evidence = 1 / (1 + statistics["pooled_p"].fillna(1).where(status == OK) / _HALF_WEIGHT_P)
        weights = _EVEN_SHARE + (1 - _EVEN_SHARE) * evidence / evidence.mean()
    table = _tested(statistics["p"], status, cutoffs["differential_rhythm"], weights)
    table.insert(0, "contrast", name)

    sides = statistics.reindex(columns=["weaker_p", "amplitude_change", "peak_shift"])
    called = table["significant"].to_numpy()
    change = np.where(called, "differs", np.where(status == OK, "none", "")).astype(object)
    if "peak_shift" in statistics and called.any():
        change[called] = change_labels(statistics[called], record["curve_size"])
    if is_published:
        in_both = benjamini_hochberg(sides["weaker_p"]) <= cutoffs["rhythm_in_both"]
    else:
        in_both = ((sides["weaker_p"] <= CYCLES_P) & (rhythm["significant"] | called)).to_numpy()
        in_both &= (change != "loss") & (change != "gain")
    table["amplitude_change"] = sides["amplitude_change"]
    table["peak_shift"] = sides["peak_shift"].where(in_both)
    table["change"] = change
    table[_CHANGE_COLUMNS] = statistics.reindex(columns=_CHANGE_COLUMNS)
    table.loc[~in_both, ["spline_peak_shift", "p_peak_shift"]] = np.nan
    table["q_any_change"] = benjamini_hochberg(table["p_any_change"])
    return table


def _differential_expression(
    name: str,
    statistics: pd.DataFrame,
    differential_rhythm: pd.DataFrame,
    record: Mapping[str, Any],
    cutoffs: dict[str, float],
) -> pd.DataFrame:
    status = statistics["status"]
    if record["preset"] == "published":
        status = status.mask(differential_rhythm["significant"], "differentially_rhythmic")
    table = _tested(statistics["mean_p"], status, cutoffs["differential_expression"])
    table.insert(0, "contrast", name)
    table["log2_fold_change"] = statistics.get("log2_fold_change", np.nan)
    table["f"] = statistics["mean_f"]
    return table
