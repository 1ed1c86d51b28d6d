"""Rhythmic and differentially rhythmic genes in a cohort whose phases were inferred.

Tested naively, genes look rhythmic because their own noise, and factors that they share with
other genes, went into the phases. Here each gene is tested against phases, and adjusted for
hidden factors, that come from other genes alone. This module joins `ordering` to `rhythm`.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from circaflow.errors import InputError, suggestion
from circaflow.notes import collected_notes, note
from circaflow.ordering import Ordering, atlas_prior, lost_rhythms, modified_cosinor
from circaflow.ordering.confounders import FEWEST_GENES, hidden_factors, inflation
from circaflow.ordering.covariates import encode, has_few_groups, learn_coding
from circaflow.ordering.folds import held_out_phases
from circaflow.ordering.genes import Symbols, main_names
from circaflow.ordering.model import log2_frame
from circaflow.rhythm.calls import RhythmResults, call_genes
from circaflow.rhythm.conditions import read_conditions
from circaflow.rhythm.fitting import RhythmFit, fit_rhythms
from circaflow.rhythm.model import build_model
from circaflow.rhythm.settings import MODEL_SETTINGS, ModelSettings, as_list
from circaflow.stats.linear_model import indicators
from circaflow.stats.multiple_testing import benjamini_hochberg
from circaflow.study.frames import sample_frame
from circaflow.study.variables import read_variable

_ENOUGH_GENES = 2000  # to find the hidden factors, and to moderate the variances
_LEVEL_COLUMNS = ["mean_f", "mean_p", "log2_fold_change"]


def inferred_rhythms(
    expression: pd.DataFrame,
    ordering: Ordering,
    samples: pd.DataFrame | None = None,
    *,
    symbols: Symbols = None,
    prior: pd.DataFrame | None = None,
    cutoffs: Mapping[str, float] | None = None,
    **settings: Any,
) -> RhythmResults:
    """Build the three tables of `limorhyde` on an ordering. Peak times are internal time.

    Parameters
    ----------
    expression, samples, symbols, prior
        As they were given to `order`.
    ordering
        It must be ``ordered``. One from `cyclops` gets the paper's tests, which are not valid.
    **settings
        `condition`, `reference`, `subject` and the like, as for `limorhyde`. The ordering's own
        covariates are the default `covariates`.
    """
    ordering.require_ordered()
    if unknown := set(settings) - set(MODEL_SETTINGS):
        name = min(unknown)
        raise InputError(f"There is no setting {name!r}. {suggestion(name, MODEL_SETTINGS)}")
    frame = log2_frame(expression)
    samples = sample_frame(samples, expression, frame.columns)
    roles = [*as_list(settings.get("condition")), settings.get("subject")]
    own = [name for name in ordering.quality.get("covariates", []) if name not in roles]
    model = replace(ModelSettings(covariates=own), **settings)
    phase = ordering.phases["phase"].loc[frame.columns]
    if ordering.method == "cyclops":
        return call_inferred(fit_published(frame, samples, phase, model), cutoffs)
    return call_inferred(fit_protected(frame, samples, phase, model, symbols, prior), cutoffs)


def ordering_covariates(samples: pd.DataFrame, settings: ModelSettings) -> dict[str, Any]:
    """The arguments that make `order` allow for everything that shifts a gene's level."""
    names = [
        name
        for given in (settings.covariates, settings.rhythm_covariates, settings.condition)
        for name in as_list(given)
    ]
    categorical = as_list(settings.categorical)
    if settings.subject:
        categorical.append(settings.subject)
        subjects = read_variable(samples, settings.subject, "subject", (), categorical)
        names += [settings.subject] * has_few_groups(subjects)
    return {
        "covariates": list(dict.fromkeys(names)),
        "continuous": as_list(settings.continuous),
        "categorical": categorical,
    }


def condition_groups(
    samples: pd.DataFrame, settings: ModelSettings
) -> tuple[pd.Series, str] | None:
    """Each sample's group and the reference group, unless there is no condition with groups."""
    conditions = read_conditions(samples, settings)
    if conditions.codes is None or not conditions.contrasts:
        return None
    names = np.array(list(conditions.points))
    return pd.Series(names[conditions.codes], samples.index), str(names[0])


def fit_protected(
    expression: pd.DataFrame,
    samples: pd.DataFrame,
    phase: pd.Series,
    settings: ModelSettings,
    symbols: Symbols = None,
    prior: pd.DataFrame | None = None,
    counts: pd.DataFrame | None = None,
) -> RhythmFit:
    """Fit each fold of genes on phases and hidden factors from the other folds."""
    settings = replace(settings, preset="calibrated", period=24, drift=False)
    names = main_names(expression.index, symbols)
    coding = learn_coding(samples, *ordering_covariates(samples, settings).values())
    prior = atlas_prior() if prior is None else prior
    by_name = np.argsort(expression.index.astype(str))
    fits: list[RhythmFit] = []
    masks = []
    for held_out, hours in held_out_phases(
        expression, names, prior, coding, encode(coding, samples), phase.to_numpy()
    ):
        others = by_name[~held_out[by_name]]
        others = others[np.unique(np.linspace(0, len(others) - 1, _ENOUGH_GENES).astype(int))]
        rows = held_out | (len(expression) < _ENOUGH_GENES)
        with collected_notes(silent=bool(fits)):
            timed = samples.assign(time=hours)
            own_counts = None if counts is None else counts[rows]
            factors = _factors(expression.to_numpy()[others], timed, settings)
            fits.append(_fit_fold(expression[rows], timed, settings, own_counts, factors))
        masks.append(held_out[rows])

    def joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
        parts = [table[mask] for table, mask in zip(tables, masks, strict=True)]
        return pd.concat(parts).loc[expression.index]

    rhythm = joined([fit.rhythm for fit in fits])
    factor = inflation(rhythm["p"].to_numpy())
    rhythm = _deflated(rhythm, ["p", *(f"p_{c}" for c in fits[0].record["conditions"])], factor)
    contrasts = {}
    for name in fits[0].contrasts:
        table = joined([fit.contrasts[name] for fit in fits])
        table = _deflated(table, ["reference_p", "other_p", "pooled_p"], factor)
        changes = ["p", "p_amplitude_change", "p_peak_shift"]
        table = _deflated(table, changes, inflation(table["p"].to_numpy()))
        table["p_any_change"] = (2 * table[["p", "mean_p"]].min(axis=1)).clip(upper=1)
        contrasts[name] = table
    record = fits[0].record | {"time_scale": "internal", "inflation": factor}
    if len(others) < FEWEST_GENES:
        message = "The matrix has too few genes to find shared factors, which can pass for rhythms."
        note(message)
        record["notes"] = [*fits[0].record["notes"], message]
    return RhythmFit(rhythm, contrasts, record)


def _factors(values: np.ndarray, timed: pd.DataFrame, settings: ModelSettings) -> np.ndarray:
    with collected_notes(silent=True):
        model = build_model(timed, settings)
    known = [model.conditions.columns, *model.covariates.values()]
    if model.subjects is not None and has_few_groups(pd.Series(model.subjects)):
        known.append(indicators(model.subjects))
    return hidden_factors(values, np.hstack(known), model.design)


def _fit_fold(
    expression: pd.DataFrame,
    timed: pd.DataFrame,
    settings: ModelSettings,
    counts: pd.DataFrame | None,
    factors: np.ndarray,
) -> RhythmFit:
    fit = fit_rhythms(expression, timed, settings, counts, nuisance=factors)
    if fit.contrasts and factors.size:
        # The factors know nothing of differences between conditions, so would overstate them.
        with collected_notes(silent=True):
            plain = fit_rhythms(expression, timed, settings, counts)
        for name, table in fit.contrasts.items():
            levels = table.columns.intersection(_LEVEL_COLUMNS)
            table[levels] = plain.contrasts[name][levels]
    return replace(fit, record=fit.record | {"hidden_factors": factors.shape[1]})


def _deflated(table: pd.DataFrame, columns: list[str], factor: float) -> pd.DataFrame:
    return table.assign(**{name: table[name] ** (1 / factor) for name in columns if name in table})


def fit_published(
    expression: pd.DataFrame, samples: pd.DataFrame, phase: pd.Series, settings: ModelSettings
) -> RhythmFit:
    """Run the modified cosinor in each group, and the nested model between groups."""
    record = {"preset": "published", "period": 24, "rhythm_test": "modified_cosinor"}
    record |= {"time_scale": "internal", "conditions": [""], "contrasts": [], "notes": []}
    if not settings.condition:
        return RhythmFit(modified_cosinor(expression, phase), {}, record)
    grouping = condition_groups(samples, settings)
    if grouping is None:
        raise InputError(
            "CYCLOPS compares groups only. Use the default for a continuous condition."
        )
    groups, reference = grouping
    names = [reference, *sorted(set(groups) - {reference})]
    tables = {
        g: modified_cosinor(expression.loc[:, groups == g], phase[groups == g]) for g in names
    }
    rhythm = tables[reference][["status", "p", "q", "significant"]].join(
        [table.drop(columns="status").add_suffix(f"_{name}") for name, table in tables.items()]
    )
    contrasts = dict(list(lost_rhythms(expression, phase, *grouping).groupby("contrast")))
    return RhythmFit(
        rhythm, contrasts, record | {"conditions": names, "contrasts": list(contrasts)}
    )


def call_inferred(fit: RhythmFit, cutoffs: Mapping[str, float] | None = None) -> RhythmResults:
    """Make the result tables, and label their times as internal."""
    if fit.record["rhythm_test"] == "modified_cosinor":
        results = _published_tables(fit)
    else:
        results = call_genes(fit, cutoffs)
    return replace(
        results,
        rhythm=results.rhythm.assign(time_scale="internal"),
        differential_rhythm=results.differential_rhythm.assign(time_scale="internal"),
    )


def _published_tables(fit: RhythmFit) -> RhythmResults:
    """The paper's cutoffs are fixed, so its calls are already made."""
    rhythms, levels = [], []
    for table in fit.contrasts.values():
        rhythms.append(table.drop(columns=["mean_p", "log2_fold_change"]))
        q = benjamini_hochberg(table["mean_p"])
        level = table[["contrast", "status"]].assign(p=table["mean_p"], q=q, significant=q <= 0.05)
        levels.append(level.assign(log2_fold_change=table["log2_fold_change"]))
    empty = [pd.DataFrame(columns=["contrast", "p", "q", "status"]).rename_axis("gene")]
    tables = pd.concat(rhythms or empty), pd.concat(levels or empty)
    return RhythmResults(fit.rhythm, *tables, {}, fit.record)
