"""Ordering a whole study, as its design and its settings say."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.notes import collected_notes, note
from circaflow.ordering.agreement import FEWEST_TIMES, accuracy_by_size
from circaflow.ordering.covariates import covariate_keywords
from circaflow.ordering.default import order, place
from circaflow.ordering.model import load_model
from circaflow.ordering.prior import read_prior
from circaflow.ordering.published.comparison import cyclops_by_group
from circaflow.ordering.published.run import cyclops
from circaflow.ordering.result import Ordering
from circaflow.ordering.settings import OrderingOptions
from circaflow.study import Study
from circaflow.study.design import Design


def order_study(study: Study, design: Design, options: OrderingOptions) -> Ordering:
    """Run the method that the settings choose."""
    settings, expression, samples = design.settings, study.expression, study.samples
    keywords: dict[str, Any] = {"symbols": study.genes["symbol"], "seed": settings.seed}
    if options.model:
        return place(load_model(options.model), expression, samples, **keywords)
    if options.chosen_method(settings.choices) == "clock":
        keywords["prior"] = read_prior(options.prior) if options.prior else None
        result = order(expression, samples, **keywords, **covariate_keywords(samples, settings))
        return _with_groups(result, study, design, keywords) if design.has_groups else result
    if design.covariates or settings.subject:
        note("CYCLOPS takes no covariates and no subjects, so they are ignored.")
    keywords |= options.cyclops_keywords()
    if design.has_groups:
        return cyclops_by_group(expression, design.groups, design.names[0], samples, **keywords)
    return cyclops(expression, samples, **keywords)


def _with_groups(
    result: Ordering, study: Study, design: Design, keywords: dict[str, Any]
) -> Ordering:
    """Add each condition's verdict on its own, as one group's clock can carry a whole cohort's."""
    verdicts = {}
    for name, samples in study.samples.assign(time=np.nan).groupby(design.groups):
        # The conditions are constant here, and a subject may have just one sample.
        roles = covariate_keywords(samples, design.settings)
        roles["covariates"] = [c for c in roles["covariates"] if samples[c].nunique() > 1]
        with suppress(InputError):  # too few samples, or clock genes that do not vary
            alone = order(study.expression[samples.index], samples, **keywords, **roles)
            verdicts[name] = {"verdict": alone.verdict} | alone.quality
    failed = [name for name, group in verdicts.items() if group["verdict"] != "ordered"]
    if failed and result.is_ordered:
        note(
            f"The group {listing(failed)} cannot be ordered on its own. Its phases borrow the "
            "others' clock, and a rhythm lost there may only reflect their larger error."
        )
    phases = result.phases.assign(group=design.groups)
    return replace(result, phases=phases, quality=result.quality | {"groups": verdicts})


def errors_by_size(study: Study, options: OrderingOptions, seed: int) -> pd.DataFrame:
    """Both methods' errors on random subsets of a timed study."""
    time, symbols = study.samples["time"], study.genes["symbol"]
    if time.count() < 2 * FEWEST_TIMES:
        raise InputError(f"Accuracy by size needs {2 * FEWEST_TIMES} samples with a `time`.")
    keywords = options.cyclops_keywords()
    keywords.update(symbols=symbols, shuffles=0, seed=seed)
    prior = read_prior(options.prior) if options.prior else None
    methods = {
        "clock": lambda part: order(part, symbols=symbols, prior=prior).phases["phase"],
        "cyclops": lambda part: cyclops(part, **keywords).phases["phase"],
    }
    with collected_notes(silent=True):
        tables = {
            name: accuracy_by_size(study.expression, time, method, seed=seed)
            for name, method in methods.items()
        }
    return pd.concat(tables, names=["method"]).droplevel(1)
