"""qPCR's threshold cycles as log2 expression. One cycle less is twice as much."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from circaflow.errors import InputError, listing, suggestion
from circaflow.notes import note
from circaflow.study.names import match_names
from circaflow.study.study import Measurements

MOST_CYCLES = 60
_LAST_CYCLES = (40, 45, 50)
_LOWEST_RAW_MEDIAN = 12  # below it, the values are differences from a reference already


def from_ct(
    ct: pd.DataFrame, symbols: pd.Series, reference_genes: Sequence[object], samples: Sequence[str]
) -> Measurements:
    """Average a gene's repeated wells, and subtract them from the mean of the reference genes.

    The listed `samples`, or else all, need a value for every reference gene.
    """
    ct = _without_stand_ins(ct)
    if ct.index.has_duplicates:
        note(
            "A gene's repeated Ct values in one sample are technical replicates, and are averaged."
        )
        ct, symbols = ct.groupby(level=0, sort=False).mean(), symbols[~symbols.index.duplicated()]
    references = list(dict.fromkeys(_row_of(str(gene), symbols) for gene in reference_genes))
    if not references:
        return Measurements(-ct, "log2", symbols.to_frame("symbol"), record={"transform": "-Ct"})
    if len(references) == len(ct):
        raise InputError("`reference_genes` names every gene, which leaves none to analyse.")
    level = ct.loc[references].mean(skipna=False)
    used = list(match_names(samples, ct.columns).values()) if samples else ct.columns
    if level[used].isna().any():
        raise InputError(
            f"the sample {listing(level[used].index[level[used].isna()])} has no Ct for a "
            "reference gene. Leave it out with `exclude: {sample: [...]}`, or drop that gene from "
            "`reference_genes`."
        )
    record = {"transform": f"the mean Ct of {', '.join(references)}, less each gene's Ct"}
    genes = symbols.drop(references).to_frame("symbol")
    return Measurements(level - ct.drop(references), "log2", genes, record=record)


def _without_stand_ins(ct: pd.DataFrame) -> pd.DataFrame:
    """Instruments write 0, -1, 999 or the run's last cycle for a well that never crossed."""
    values = ct.to_numpy()
    given = values[np.isfinite(values)]
    odd = np.unique(given[given > MOST_CYCLES])
    if len(odd) > 1:
        raise InputError(
            f"The values reach {odd[-1]:,.0f}, while a Ct stays under {MOST_CYCLES}. If they are "
            "relative quantities, set `scale: linear`."
        )
    is_stand_in = values > MOST_CYCLES
    real = given[given <= MOST_CYCLES]
    if len(real) and np.median(real) > _LOWEST_RAW_MEDIAN:
        is_stand_in |= values <= 0
        if real.max() in _LAST_CYCLES:
            is_stand_in |= values == real.max()
    if is_stand_in.any():
        stand_ins = [f"{value:g}" for value in np.unique(values[is_stand_in])]
        note(f"{is_stand_in.sum()} Ct values of {listing(stand_ins)} are taken as undetermined.")
    return ct.mask(is_stand_in)


def _row_of(gene: str, symbols: pd.Series) -> str:
    for names in (symbols.index, symbols):
        rows = symbols.index[names.str.casefold() == gene.casefold()]
        if len(rows):
            return rows[0]
    raise InputError(f"`reference_genes`: there is no {gene!r}. {suggestion(gene, symbols.index)}")
