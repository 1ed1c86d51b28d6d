"""The default ordering: a probabilistic model of the clock, with a prior from timed studies."""

from collections.abc import Collection, Sequence

import pandas as pd

from circaflow.annotation import Symbols, main_names
from circaflow.errors import InputError
from circaflow.ordering.cohort import check_size, find_clock_genes, fit_model
from circaflow.ordering.covariates import encode, learn_coding
from circaflow.ordering.model import PhaseModel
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

_MOST_NOISE = 2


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
        anchors them to the time of day, and measures their accuracy.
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
    seed: int = 1,
) -> Ordering:
    """Place samples as `PhaseModel.place` does, and judge whether the model suits them."""
    phases = model.place(expression, samples, symbols=symbols)
    noise, width = float(phases["noise"].median()), median_interval(phases)
    fact = f"The samples lie {noise:.1f} times as far from the model's curve as its own cohort"
    likeness = noise <= _MOST_NOISE, f"{fact}.", f"{fact}. Were they measured and scaled alike?"
    is_ordered, reasons = verdict_of([likeness, interval_check(width)])
    quality = {"median_noise": noise, "median_interval": width}
    null = pd.DataFrame().rename_axis("permutation")
    result = Ordering(
        "model", phases, is_ordered, reasons, quality, model.gene_table(), null, model
    )
    return with_recorded_times(result, read_input(expression, samples).samples, seed)
