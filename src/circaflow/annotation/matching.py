"""Find the rows of a matrix that a list of names means."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from circaflow.annotation.names import Symbols, identify


def match_genes(
    wanted: Iterable[object], genes: Iterable[object], symbols: Symbols = None
) -> np.ndarray:
    """Give the position among `genes` of each wanted name, or -1. Of equals, the first is taken.

    An exact ID or symbol comes first; then one in another case or version; then another name of
    the same gene; then its mouse or human homolog.

    >>> match_genes(["BMAL1", "13170", "Cry9"], ["Dbp", "ENSMUSG00000055116.6"])
    array([ 1,  0, -1])
    """
    ours = identify(genes, symbols)
    theirs = identify(wanted, numbers_are_entrez=ours.numbers_are_entrez)
    attempts = [
        (theirs.ids, ours.ids),
        (theirs.ids, ours.given),
        (theirs.plain_ids, ours.plain_ids),
        (theirs.plain_ids, ours.plain_given),
        (theirs.names("current"), ours.names("current")),
        (theirs.names("shared"), ours.names("shared")),
    ]
    positions = np.full(len(theirs.ids), -1)
    for sought, names in attempts:
        first = pd.Series(np.arange(len(names)), names).loc[lambda rows: ~rows.index.duplicated()]
        found = first.reindex(sought, fill_value=-1).to_numpy()
        positions = np.where(positions < 0, found, positions)
    return positions


def find_genes(
    wanted: Iterable[object], expression: pd.DataFrame, symbols: Symbols = None
) -> pd.Series:
    """Find the row of each wanted name that is present: of several probes, the brightest."""
    names = pd.Index([wanted] if isinstance(wanted, str) else list(wanted)).unique()
    by_level = np.argsort(-expression.mean(axis=1).to_numpy(), kind="stable")
    positions = match_genes(names, expression.index[by_level], symbols)
    return pd.Series(by_level[positions[positions >= 0]], names[positions >= 0])


def best_rows(expression: pd.DataFrame, names: pd.Index, wanted: Iterable[str]) -> pd.Series:
    """Find the brightest row of each wanted gene that is among `names`, spelled just so."""
    genes = pd.Index(list(wanted))
    rows = np.flatnonzero(names.isin(genes))
    matches = pd.DataFrame(
        {
            "row": rows,
            "level": expression.iloc[rows].mean(axis=1).to_numpy(),
            "id": expression.index[rows].astype(str),
        },
        index=names[rows],
    ).sort_values(["level", "id"], ascending=False)
    best = matches.loc[~matches.index.duplicated(), "row"]
    return best[genes[genes.isin(best.index)]]
