"""The core clock of each species, and the lists of mammalian clock genes that analyses use."""

from functools import cache

import numpy as np
import pandas as pd

from circaflow.annotation.matching import best_rows
from circaflow.annotation.names import Symbols, identify
from circaflow.annotation.table import GENE_NAMES, look_up

MAMMAL = "mammal"
PAR_BZIP = ("DBP", "TEF", "HLF")
PAR_BZIP_PEAK = 12.0
# The feedback loops themselves. Which other genes cycle depends far more on tissue and species.
CORE_CLOCK = [
    "BMAL1", "NPAS2", "CLOCK", "NFIL3", "CRY1", "CRY2", "RORC", "PER1", "PER2", "PER3",
    "NR1D1", "NR1D2", "CIART", "BHLHE41", *PAR_BZIP,
]  # fmt: skip
# A figure with room for only a few shows the first that it finds.
FIGURE_CLOCK = [
    "BMAL1", "CLOCK", "NR1D1", "DBP", "PER2", "CRY1", "PER3", "NR1D2", "NPAS2", "PER1", "TEF",
    "HLF", "CRY2", "CIART", "NFIL3", "RORC", "BHLHE40", "BHLHE41",
]  # fmt: skip
_STRAY_SHARE = 0.001


@cache
def _clocks() -> dict[str, dict[str, str]]:
    """For each clock, the gene that each name means, in the order of their usual peaks.

    The mammals' IDs are the rat's, as the gene table has those of mouse and human.
    """
    clocks: dict[str, dict[str, str]] = {}
    for clock, gene, names in pd.read_csv(GENE_NAMES.with_name("clock_genes.tsv"), sep="\t").values:
        for name in (gene, *names.split()):
            clocks.setdefault(clock, {})[name.upper()] = gene
    return clocks


def core_clock(expression: pd.DataFrame, symbols: Symbols = None) -> pd.Series:
    """Find the rows of the core clock's genes, in the order of their usual peaks.

    The result is named after the clock that the matrix has most of: ``mammal``, ``zebrafish``,
    ``fly``, ``arabidopsis`` or ``neurospora``. Mammals' genes go by their human symbols.

    >>> clock = core_clock(pd.DataFrame({"sample": 1.0}, ["At5g61380", "At1g01010", "At2g46830"]))
    >>> clock.name, clock.to_dict()
    ('arabidopsis', {'CCA1': 2, 'TOC1': 0})
    """
    genes = identify(expression.index, symbols)
    # An Arabidopsis matrix may number each locus' transcripts.
    ids = pd.Series([name.partition(".")[0] for name in genes.plain_ids], dtype=object)
    main = pd.Series(genes.names("main"), dtype=object)
    # Species share no Entrez ID, so where some numbers pass for mouse or human ones, as those of
    # numbered probes do, the others are no IDs of another species.
    if np.mean(look_up(genes.plain_ids, "entrez") >= 0) > _STRAY_SHARE:
        ids, main = ids.mask(ids.str.isdecimal(), ""), main.mask(main.str.isdecimal(), "")
    found = []
    for clock, meanings in _clocks().items():
        names = pd.Index(ids.map(meanings).where(ids.isin(meanings), main.map(meanings)))
        # ELF3 and per2 are mammals' symbols too, so they alone do not point to another clock.
        if clock == MAMMAL or (names.notna() & (genes.rows < 0)).any():
            found.append(
                best_rows(expression, names, dict.fromkeys(meanings.values())).rename(clock)
            )
    return max(found, key=len)
