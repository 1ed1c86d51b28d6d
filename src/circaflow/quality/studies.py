"""The sample checks of a study, as its design describes it."""

import numpy as np
import pandas as pd

from circaflow.annotation import best_rows, main_names
from circaflow.ordering import atlas_prior
from circaflow.quality.samples import SampleQuality, check_samples
from circaflow.study import Study
from circaflow.study.design import Design


def check_study(study: Study, design: Design) -> SampleQuality:
    """Run the checks, and add the samples' depths and mapping rates where those are known."""
    covariates = list(design.covariates.values())
    if design.is_continuous:
        covariates.append(design.conditions.columns[:, 1:])
    clock_rows = []
    if design.has_time and design.period == 24:
        names = main_names(study.expression.index, study.genes["symbol"])
        clock_rows = list(best_rows(study.expression, names, atlas_prior().index))
    checked = check_samples(
        design.columns_of(study.expression),
        design.time,
        design.groups if design.has_groups else None,
        np.hstack(covariates) if covariates else None,
        design.subjects,
        design.period,
        clock_rows,
    )
    if study.counts is not None:
        checked.table["library_size"] = study.counts.sum().round()
    if rates := study.record["source"].get("mapping_rates"):
        checked.table["mapping_rate"] = pd.Series(rates)
    return checked
