"""Phases that are inferred without the genes that will be tested against them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from circaflow.annotation import Symbols, identify, main_names
from circaflow.ordering.atlas import catalogue
from circaflow.ordering.circle import Array
from circaflow.ordering.cohort import find_clock_genes, fit_model
from circaflow.ordering.covariates import Coding, Terms
from circaflow.progress import progress
from circaflow.stats import circular

FOLDS = 5


def gene_folds(
    genes: pd.Index, symbols: Symbols, names: pd.Index, clock_genes: pd.Index
) -> np.ndarray:
    """Deal genes into folds: the clock's by rank, the rest by name, a gene's probes together.

    One renamed gene would move all that sort after it. So a fixed list of genes go by their main
    name, and the rest as the study spells them, whatever else the gene table comes to know.
    """
    fixed = catalogue().index.union(["BMAL2"])  # a clock gene that is flat in the atlas
    main = main_names(genes, symbols, stored=fixed)
    spellings = np.where(main.isin(fixed), main, identify(genes, symbols).plain_given)
    rank = clock_genes.get_indexer(names)
    return np.where(rank >= 0, rank, pd.factorize(spellings, sort=True)[0]) % FOLDS


def held_out_phases(
    expression: pd.DataFrame,
    names: pd.Index,
    prior: pd.DataFrame,
    coding: Coding,
    design: Terms,
    phase: Array,
    symbols: Symbols = None,
) -> Iterator[tuple[np.ndarray, Array]]:
    """For each fold, mark its genes and give the phases that all the other genes imply.

    They are turned to match `phase`, the whole ordering's, so that peak times are comparable.
    `symbols` are those that came with the study.
    """
    clock_rows = find_clock_genes(expression, names, prior)
    folds = gene_folds(expression.index, symbols, names, clock_rows.index)
    for fold in progress(range(FOLDS), "Ordering without each fold of genes"):
        kept = folds != fold
        model, values = fit_model(
            expression, names, clock_rows[kept[clock_rows]], prior, coding, design, kept
        )
        own = model.phases(values, design.matrix, expression.columns)["phase"].to_numpy()
        yield ~kept, circular.wrap(own + circular.mean(phase - own))
