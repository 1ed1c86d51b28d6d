"""The sample checks of a study, as its config describes it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from circaflow.ordering.genes import best_rows, main_names
from circaflow.ordering.prior import atlas_prior
from circaflow.quality import SampleQuality, check_samples
from circaflow.report.design import analysed, read_design
from circaflow.rhythm.settings import as_list
from circaflow.study import Study
from circaflow.study.variables import centred_columns, read_variable


def check_study(study: Study, config: Mapping[str, Any]) -> SampleQuality:
    """Run the sample checks with the study's own design. Add depths, and the clock genes' rows."""
    design = read_design(study.samples, config)
    samples, settings = design.samples, design.settings
    kinds = as_list(settings.continuous), as_list(settings.categorical)
    covariates = [
        centred_columns(read_variable(samples, name, "covariates", *kinds))
        for name in (*as_list(settings.covariates), *as_list(settings.rhythm_covariates))
    ]
    covariates += [design.conditions.columns[:, 1:]] * design.is_continuous
    subject = None
    if settings.subject:
        subject = read_variable(samples, settings.subject, "subject", (), [settings.subject])
    clock_rows = _clock_gene_rows(study)
    has_clock = design.has_time and design.period == 24
    quality = check_samples(
        analysed(study.expression, design),
        design.time,
        design.groups if len(design.labels) > 1 and not design.is_continuous else None,
        np.hstack(covariates) if covariates else None,
        subject,
        design.period,
        list(clock_rows) if has_clock else [],
    )
    table = quality.table.copy()
    if study.counts is not None:
        table["library_size"] = study.counts.sum().round()
    if rates := study.record["source"].get("mapping_rates"):
        table["mapping_rate"] = pd.Series(rates)
    return SampleQuality(table, quality.record | {"clock_rows": clock_rows.to_dict()})


def _clock_gene_rows(study: Study) -> pd.Series:
    """The matrix's rows of the clock-controlled genes, by their human symbols."""
    names = main_names(study.expression.index, study.genes["symbol"])
    return best_rows(study.expression, names, atlas_prior().index)
