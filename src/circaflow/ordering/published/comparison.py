"""The paper's comparisons: of peak times between cohorts, and of tumours with normal tissue."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from circaflow.annotation import main_names
from circaflow.errors import InputError, listing
from circaflow.ordering.agreement import FEWEST_TIMES, accuracy, aligned
from circaflow.ordering.published.cosinor import (
    CUTOFF,
    modified_cosinor,
    peak_time,
)
from circaflow.ordering.published.run import cyclops
from circaflow.ordering.result import Ordering, with_recorded_times
from circaflow.stats import circular
from circaflow.stats.linear_model import fit_linear_model
from circaflow.stats.multiple_testing import benjamini_hochberg
from circaflow.study.basis import cosinor_design
from circaflow.study.inputs import Input, read_input

_LOST_SHARE = 0.5


def peak_agreement(
    first: pd.DataFrame, second: pd.DataFrame, seed: int = 1
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Compare the peaks of the genes that cycle in both of two cohorts (the paper's Fig. 2A).

    Each table is indexed by gene, with `p`, `significant`, `peak_time` and perhaps `symbol`. The
    cohorts may differ in species and in their kind of ID.

    Returns
    -------
    The genes, with the second's peak before and after the best turn and direction; and the
    figures of `accuracy`, given enough genes.
    """

    def cyclers(table: pd.DataFrame) -> pd.DataFrame:
        table = table[table["significant"].eq(True)].sort_values("p")
        names = main_names(table.index, table.get("symbol"))
        return table.assign(gene=table.index).set_axis(names)[~names.duplicated()]

    own, other = cyclers(first).align(cyclers(second), join="inner", axis=0)
    genes = own[["gene"]].assign(
        symbol=own.index, peak_time=own["peak_time"], other_peak_time=other["peak_time"]
    )
    genes = genes.sort_index().set_index("gene").assign(aligned_peak_time=np.nan)
    figures: dict[str, Any] = {"genes": len(genes)}
    if len(genes) >= FEWEST_TIMES:
        peaks = genes["other_peak_time"], genes["peak_time"]
        genes["aligned_peak_time"] = aligned(*peaks)
        figures |= accuracy(*peaks, seed=seed)
        del figures["timed_samples"]
    return genes, figures


def _members(group: object, reference: str, given: Input) -> tuple[pd.Series, list[str]]:
    groups = given.for_each_sample(group, "group").astype(str)
    others = sorted(set(groups) - {reference})
    if not others or reference not in set(groups):
        raise InputError(
            f"The groups are {listing(groups.unique())}, and must be {reference!r} and another."
        )
    return groups, others


def cyclops_by_group(
    expression: pd.DataFrame,
    group: object,
    reference: str,
    samples: pd.DataFrame | None = None,
    *,
    seed: int = 1,
    **settings: Any,
) -> Ordering:
    """Order the reference group, then each other group on the reference's eigengenes.

    This is the paper's treatment of liver tumours. The result is ordered only if every group is,
    and `settings` are those of `cyclops`.
    """
    given = read_input(expression, samples, settings.get("symbols"), settings.pop("layer", None))
    frame, settings["symbols"] = given.expression, given.symbols
    groups, others = _members(group, reference, given)
    normal = frame.loc[:, groups == reference]
    parts = {reference: cyclops(normal, seed=seed, **settings)}
    for name in others:
        onto = normal, parts[reference]
        parts[name] = cyclops(
            frame.loc[:, groups == name], project_onto=onto, seed=seed, **settings
        )
    phases = pd.concat([part.phases for part in parts.values()]).loc[frame.columns]
    result = replace(
        parts[reference],
        phases=phases.assign(group=groups).rename_axis("sample"),
        is_ordered=all(part.is_ordered for part in parts.values()),
        reasons=[f"{name}: {reason}" for name, part in parts.items() for reason in part.reasons],
        quality={"groups": {n: {"verdict": p.verdict} | p.quality for n, p in parts.items()}},
        null=pd.concat([part.null.assign(group=name) for name, part in parts.items()]),
    )
    return with_recorded_times(result, given.samples, seed)


def lost_rhythms(
    expression: pd.DataFrame, phase: object, group: object, reference: str
) -> pd.DataFrame:
    """Find the rhythms that each other group has lost, by the paper's three criteria.

    A gene that cycles in the reference is a ``loss`` when it is (i) `unfit`: the modified cosinor
    of the other group alone has a Bonferroni p of 0.05 or more; (ii) `nested`: separate sinusoids
    fit the pooled samples better than one, at a Bonferroni p under 0.05 among the reference's
    cyclers; and (iii) `halved`: its amplitude in that model falls at least twofold. The paper gives
    no cutoffs for (i) and (ii), so these are the one that it uses elsewhere. The pooled model
    is fitted to log2 values, with a mean for each group, whose difference `mean_p` tests.
    """
    given = read_input(expression)
    frame, hours = given.expression, given.hours(phase, "phase")
    groups, others = _members(group, reference, given)
    is_reference = (groups == reference).to_numpy()
    cycles = modified_cosinor(frame.loc[:, is_reference], hours[is_reference])
    tables = []
    for name in others:
        is_other = (groups == name).to_numpy()
        alone = modified_cosinor(frame.loc[:, is_other], hours[is_other])
        both = is_reference | is_other
        table = _nested_model(frame.to_numpy()[:, both], hours[both], is_other[both])
        table.index = frame.index
        status = cycles["status"].where(cycles["status"] != "ok", alone["status"])
        table[status != "ok"] = np.nan
        criteria = pd.DataFrame(
            {
                "cycles_in_reference": cycles["significant"],
                "unfit": alone["p_bonferroni"] >= CUTOFF,
                "nested": table["p"] * cycles["significant"].sum() < CUTOFF,
                "halved": table["amplitude_ratio"] <= _LOST_SHARE,
            }
        )
        is_lost = criteria.all(axis=1)
        table["peak_shift"] = table["peak_shift"].where(
            cycles["significant"] & alone["significant"]
        )
        table.insert(1, "q", benjamini_hochberg(table["p"]))
        head = {"contrast": f"{name}_vs_{reference}", "status": status, "significant": is_lost}
        change = np.select([is_lost, status == "ok"], ["loss", "none"], "")
        tables.append(pd.DataFrame(head).join(table.assign(change=change)).join(criteria))
    return pd.concat(tables)


def _nested_model(values: np.ndarray, hours: np.ndarray, is_other: np.ndarray) -> pd.DataFrame:
    shared = cosinor_design(hours)
    fit = fit_linear_model(values, np.hstack([shared, shared * is_other[:, None]]))

    def test(columns: list[int]) -> np.ndarray:
        value, covariance = fit.estimate(np.eye(6)[columns])
        squares = (value * np.linalg.solve(covariance, value[..., None])[..., 0]).sum(axis=1)
        return fdtrc(len(columns), fit.df, squares / len(columns) / fit.variance)

    before = fit.coefficients[:, 1:3]
    after = before + fit.coefficients[:, 4:6]
    with np.errstate(divide="ignore", invalid="ignore"):
        return pd.DataFrame(
            {
                "p": test([4, 5]),
                "amplitude_change": np.hypot(*after.T) - np.hypot(*before.T),
                "amplitude_ratio": np.hypot(*after.T) / np.hypot(*before.T),
                "peak_shift": circular.difference(peak_time(after), peak_time(before)),
                "log2_fold_change": fit.coefficients[:, 3],
                "mean_p": test([3]),
            }
        )
