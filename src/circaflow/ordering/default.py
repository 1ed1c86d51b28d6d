"""The default ordering: a probabilistic model of the clock, with a prior from timed studies."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from circaflow.annotation import Symbols, main_names
from circaflow.errors import InputError
from circaflow.ordering.agreement import FEWEST_TIMES
from circaflow.ordering.cohort import check_size, find_clock_genes, fit_model
from circaflow.ordering.covariates import encode, learn_coding
from circaflow.ordering.misalignment import group_misalignment, unaligned_accuracy
from circaflow.ordering.model import UNSUITED, PhaseModel
from circaflow.ordering.prior import atlas_prior
from circaflow.ordering.result import Ordering, with_recorded_times
from circaflow.ordering.ring import ring_scores
from circaflow.ordering.verdict import (
    PERMUTATIONS,
    clock_scores,
    interval_check,
    judge,
    median_interval,
    verdict_of,
)
from circaflow.study.inputs import read_input


def order(
    expression: pd.DataFrame,
    samples: pd.DataFrame | None = None,
    covariates: Sequence[str] | None = (),
    *,
    symbols: Symbols = None,
    layer: str | None = None,
    prior: pd.DataFrame | None = None,
    continuous: Collection[str] = (),
    categorical: Collection[str] = (),
    seed: int = 1,
) -> Ordering:
    """Give each sample a phase in hours of internal time, and say whether to believe it.

    Parameters
    ----------
    expression
        Log2 values, genes by samples, or an AnnData. Genes are mouse or human symbols, or
        Ensembl or Entrez IDs. Values may be missing.
    samples
        Indexed by sample. A `time` column, which may have gaps, never changes the phases: it
        anchors them to the time of day, measures their accuracy, and can fail the verdict.
    covariates
        Columns of `samples`, such as a batch, that shift the genes' levels.
    symbols
        The symbols of genes with other IDs, such as probes.
    prior
        From `derive_prior` or `read_prior`. By default, the mouse atlas'.
    continuous, categorical
        Covariates whose numbers are, or are not, a measure.
    seed
        Seeds the verdict's permutations. The phases involve no random numbers.
    """
    given = read_input(expression, samples, symbols, layer)
    frame, samples, symbols = given.expression, given.samples, given.symbols
    prior = atlas_prior() if prior is None else prior
    if not isinstance(prior, pd.DataFrame):
        raise InputError("`prior` must be a table. Open a file with `ordering.read_prior`.")
    names = main_names(frame.index, symbols, prior.index)
    check_size(len(samples))
    clock_rows = find_clock_genes(frame, names, prior)
    covariates = [covariates] if isinstance(covariates, str) else covariates
    coding = learn_coding(
        samples, () if covariates is None else covariates, continuous, categorical
    )
    design = encode(coding, samples)
    check_size(*design.basis().shape)

    model, values = fit_model(frame, names, clock_rows, prior, coding, design)
    phases = model.phases(values, design.matrix, frame.columns)
    clock, own = values[:, : len(clock_rows)], prior.loc[clock_rows.index]
    scale = model.genes["scale"].to_numpy()[: len(own)]
    null = clock_scores(clock, design, own, seed)
    null = null.join(ring_scores(clock, scale, design, own, PERMUTATIONS, seed))
    is_ordered, reasons, figures = judge(null, phases)
    quality = figures | {
        "clock_genes": len(clock_rows),
        "recruited_genes": len(model.genes) - len(clock_rows),
        "covariates": list(coding),
    }
    result = Ordering(
        "clock", phases, is_ordered, reasons, quality, model.gene_table(), null, model
    )
    return with_recorded_times(result, samples, seed)


def place(
    model: PhaseModel,
    expression: pd.DataFrame,
    samples: pd.DataFrame | None = None,
    *,
    symbols: Symbols = None,
    groups: pd.Series | None = None,
    subjects: np.ndarray | None = None,
    seed: int = 1,
) -> Ordering:
    """Place samples as `PhaseModel.predict` does, and judge whether the model suits them.

    Recorded times give each sample's and each group's misalignment. Nothing is fitted to them.
    """
    told = model.predict(expression, samples, symbols=symbols)
    phases = told.rename(
        columns={"time": "phase", "time_low": "phase_low", "time_high": "phase_high"}
    )
    noise, is_foreign = float(told["noise"].median()), bool(told["transferred"].any())
    quality: dict[str, Any] = {"median_noise": noise, "transferred": is_foreign}
    quality["time_scale"] = "internal" if model.lag is None else "recorded"
    praise = f"The samples lie {noise:.1f} times as far from the model's curve as its own cohort."
    if is_foreign:
        praise = "The samples have other baselines than the model's cohort, but show its rhythm."
    checks = [(bool(told["time"].notna().any()), praise, UNSUITED)]
    if checks[0][0]:
        quality["median_interval"] = median_interval(phases.dropna(subset="phase"))
        checks.append(interval_check(quality["median_interval"]))
    if "misalignment" in told and len(known := told.dropna(subset="misalignment")):
        by_group = group_misalignment(told, groups, subjects)
        quality["misalignment"] = by_group.replace(np.nan, None).to_dict("index")
        if len(known) >= FEWEST_TIMES:
            quality["accuracy"] = unaligned_accuracy(known["time"], known["recorded_time"], seed)
    null = pd.DataFrame().rename_axis("permutation")
    return Ordering("model", phases, *verdict_of(checks), quality, model.gene_table(), null, model)
