"""One name for a gene, whether a study gives a mouse or human symbol, an alias or an ID."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from circaflow.annotation import strip_version

DATA = Path(__file__).parent / "data"
PAR_BZIP = ("DBP", "TEF", "HLF")
PAR_BZIP_PEAK = 12.0
# The feedback loops themselves. Which other genes cycle depends far more on tissue and species.
CORE_CLOCK = (
    *("BMAL1", "NPAS2", "CLOCK", "NFIL3", "CRY1", "CRY2", "RORC", "PER1", "PER2", "PER3"),
    *("NR1D1", "NR1D2", "CIART", "BHLHE41", *PAR_BZIP),
)

Symbols: TypeAlias = Mapping[str, str] | pd.Series | None


@cache
def catalogue() -> pd.DataFrame:
    """The genes that cycle in the mouse atlas: other `names`, and the tissues it `cycles_in`."""
    return pd.read_csv(DATA / "cycling_genes.tsv.gz", sep="\t", index_col=0, na_filter=False)


@cache
def _main_names() -> dict[str, str]:
    table = catalogue()
    aliases = {name: gene for gene, names in table["names"].items() for name in names.split()}
    return aliases | {gene: gene for gene in table.index}


def _plain(name: object) -> str:
    text = str(name).strip().upper()
    return strip_version(text) if "." in text else text


def main_names(genes: Iterable[object], symbols: Symbols = None) -> pd.Index:
    """Name genes by their human symbol where it is known, and else in upper case.

    >>> list(main_names(["Arntl", "ENSG00000159208.15", "13170", "Xyz"]))
    ['BMAL1', 'CIART', 'DBP', 'XYZ']
    """
    known = _main_names()
    given = {} if symbols is None else pd.Series(symbols).dropna().to_dict()
    pairs = [(_plain(gene), _plain(given.get(gene, ""))) for gene in genes]
    # Some arrays number their probes, and only the symbols tell those from Entrez IDs.
    matches = [
        known[name] == known.get(symbol)
        for name, symbol in pairs
        if name.isdigit() and name in known and symbol not in ("", name)
    ]
    are_entrez = 2 * sum(matches) >= len(matches)
    names = []
    for name, symbol in pairs:
        is_identified = name in known and (are_entrez or not name.isdigit())
        if not is_identified and symbol in ("", name):
            names.append(name)
        else:
            names.append(known[name] if is_identified else known.get(symbol, symbol))
    return pd.Index(names)


def best_rows(expression: pd.DataFrame, names: pd.Index, wanted: Iterable[str]) -> pd.Series:
    """Find the row of each wanted gene that is present: of several probes, the brightest."""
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
