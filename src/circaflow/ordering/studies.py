"""Ordering a whole study, as its design and its settings say."""

from typing import Any

import pandas as pd

from circaflow.errors import InputError
from circaflow.notes import collected_notes, note
from circaflow.ordering.agreement import FEWEST_TIMES, accuracy_by_size
from circaflow.ordering.covariates import covariate_keywords
from circaflow.ordering.default import order, place
from circaflow.ordering.groups import order_groups
from circaflow.ordering.model import load_model
from circaflow.ordering.prior import read_prior
from circaflow.ordering.published.comparison import cyclops_by_group
from circaflow.ordering.published.run import cyclops
from circaflow.ordering.result import Ordering
from circaflow.ordering.settings import OrderingOptions
from circaflow.ordering.training import subjects_of
from circaflow.study import Study
from circaflow.study.design import Design


def order_study(study: Study, design: Design, options: OrderingOptions) -> Ordering:
    """Run the method that the settings choose."""
    settings, expression, samples = design.settings, study.expression, study.samples
    keywords: dict[str, Any] = {"symbols": study.genes["symbol"], "seed": settings.seed}
    if options.model:
        subjects = subjects_of(samples, settings.subject)
        model = load_model(options.model)
        return place(
            model, expression, samples, groups=design.groups, subjects=subjects, **keywords
        )
    if options.chosen_method(settings.choices) == "clock":
        keywords["prior"] = read_prior(options.prior) if options.prior else None
        if design.has_groups:
            return order_groups(expression, design, **keywords)
        return order(expression, samples, **keywords, **covariate_keywords(samples, settings))
    if design.covariates or settings.subject:
        note("CYCLOPS takes no covariates and no subjects, so they are ignored.")
    keywords |= options.cyclops_keywords()
    if design.has_groups:
        return cyclops_by_group(expression, design.groups, design.names[0], samples, **keywords)
    return cyclops(expression, samples, **keywords)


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
