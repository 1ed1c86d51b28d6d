"""Derive the tables that ship with the library from a timed atlas of mouse tissues."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from circaflow.ordering.circle import HOURS_PER_RADIAN, harmonics
from circaflow.stats.linear_model import fit_linear_model
from circaflow.stats.multiple_testing import benjamini_hochberg

ANNOTATION_COLUMNS = {
    "mouse": ["ensembl", "entrez", "symbol"],
    "human": ["ensembl", "entrez", "symbol"],
    "homologs": ["mouse_entrez", "mouse_symbol", "human_entrez", "human_symbol"],
}
_CYCLING_Q = 0.05
# Names that were in use before those of the annotation tables.
_FORMER_NAMES = {
    "BMAL1": "ARNTL MOP3",
    "BMAL2": "ARNTL2",
    "CIART": "C1ORF51 GM129 CHRONO",
    "BHLHE40": "BHLHB2",
    "BHLHE41": "BHLHB3 DEC2",
    "NPAS2": "MOP4",
    "NFIL3": "E4BP4",
    "TNS2": "TENC1",
    "MACO1": "TMEM57",
}


def cycling_tissues(expression: pd.DataFrame, hours: pd.Series, tissue: pd.Series) -> pd.DataFrame:
    """Mark, for each tissue, the genes whose cosinor test has q < 0.05."""
    cycles = {}
    for name, times in hours.groupby(tissue):
        values = expression[times.index].to_numpy()
        terms = harmonics(times.to_numpy() / HOURS_PER_RADIAN)[:, :2]
        fit = fit_linear_model(values, np.column_stack([np.ones(len(times)), terms]))
        degrees = len(times) - 3
        explained = values.var(axis=1) * len(times) - fit.variance * degrees
        p = fdtrc(2, degrees, np.maximum(explained, 0) / 2 / np.maximum(fit.variance, 1e-12))
        cycles[name] = benjamini_hochberg(p) < _CYCLING_Q
    return pd.DataFrame(cycles, index=expression.index)


def gene_names(mouse: pd.DataFrame, human: pd.DataFrame, homologs: pd.DataFrame) -> pd.DataFrame:
    """Give each mouse Ensembl ID a main name (its human symbol if any) and all its other names.

    The tables hold the `ANNOTATION_COLUMNS`, as text that is empty where unknown.
    """
    mouse, human = (
        table.assign(symbol=table["symbol"].str.upper())[table["symbol"] != ""]
        for table in (mouse, human)
    )
    pairs = homologs[ANNOTATION_COLUMNS["homologs"]]
    pairs = pairs.drop_duplicates("mouse_entrez").drop_duplicates("human_entrez")
    genes = mouse.merge(pairs, how="left", left_on="entrez", right_on="mouse_entrez")
    current = human.drop_duplicates("entrez").set_index("entrez")["symbol"]
    genes["gene"] = genes["human_entrez"].map(current).fillna(genes["symbol"])
    genes = genes.merge(
        human.add_prefix("own_"), how="left", left_on="gene", right_on="own_symbol"
    ).fillna("")
    genes["former"] = genes["gene"].map(_FORMER_NAMES).fillna("")
    # A former name that is now another gene's must not capture that gene.
    taken = set(human["symbol"]) | set(mouse["symbol"])
    for column in ("mouse_symbol", "human_symbol"):
        genes[column] = genes[column].str.upper().mask(lambda names: names.isin(taken), "")
    genes["symbol"] = genes["symbol"].mask(genes["symbol"].isin(human["symbol"]), "")
    columns = ["symbol", "mouse_symbol", "human_symbol", "former", "ensembl", "entrez"]
    genes["names"] = genes[[*columns, "own_ensembl", "own_entrez"]].agg(" ".join, axis=1)
    names = genes.groupby("gene")["names"].agg(
        lambda rows: " ".join(dict.fromkeys(" ".join(rows).split()))
    )
    main = genes.drop_duplicates("ensembl").set_index("ensembl")[["gene"]]
    return main.join(names, on="gene")


def cycling_catalogue(cycles: pd.DataFrame, names: pd.DataFrame) -> pd.DataFrame:
    """List the genes that cycle anywhere, and the clock's own, with their names and tissues."""
    cycles = cycles.groupby(names["gene"]).any()
    cycles = cycles[cycles.any(axis=1) | cycles.index.isin(_FORMER_NAMES)]
    table = names.drop_duplicates("gene").set_index("gene").loc[cycles.index]
    return table.assign(cycles_in=[" ".join(cycles.columns[row]) for row in cycles.to_numpy()])
