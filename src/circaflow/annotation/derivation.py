"""Derive the table of mouse and human gene names that ships with the library."""

import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.files import PathLike
from circaflow.tables import read_table

_GENE_COLUMNS = ["ensembl", "entrez", "symbol"]
_PAIR_COLUMNS = ["mouse_entrez", "mouse_symbol", "human_entrez", "human_symbol"]
# Names that were in use before those of the annotation tables, by human symbol.
_FORMER_NAMES = {
    "BMAL1": "ARNTL MOP3",
    "BMAL2": "ARNTL2",
    "CIART": "C1orf51 Gm129 CHRONO",
    "BHLHE40": "BHLHB2",
    "BHLHE41": "BHLHB3 DEC2",
    "NPAS2": "MOP4",
    "NFIL3": "E4BP4",
    "TNS2": "TENC1",
    "MACO1": "TMEM57",
}


def derive_gene_names(mouse: PathLike, human: PathLike, homologs: PathLike) -> pd.DataFrame:
    """Join Ensembl's two gene tables and HomoloGene's pairs, with a row for each named gene.

    `entrez` and `aliases` are lists parted by spaces. A mouse gene's `homolog` is a human symbol,
    and `one_to_one` says that either can stand for the other. Of rows that share a name, the
    first owns it.
    """
    pairs = _read(homologs, _PAIR_COLUMNS)
    mice, humans = _read(mouse, _GENE_COLUMNS), _read(human, _GENE_COLUMNS)
    mice, humans = mice[mice["symbol"] != ""], humans[humans["symbol"] != ""]

    human_symbols = humans.drop_duplicates("entrez").set_index("entrez")["symbol"]
    chosen = pairs.drop_duplicates("mouse_entrez").drop_duplicates("human_entrez")
    homolog = chosen.set_index("mouse_entrez")["human_entrez"].map(human_symbols).dropna()
    is_shared = pairs["mouse_entrez"].duplicated(keep=False)
    is_shared |= pairs["human_entrez"].duplicated(keep=False)
    mice = mice.assign(homolog=mice["entrez"].map(homolog).fillna(""))
    # Symbols are compared in any case, so Calca's homolog CALCB would pass for the mouse's Calcb.
    own, other = mice["symbol"].str.upper(), mice["homolog"].str.upper()
    is_crossed = (own != other) & (other.isin(own) | own.isin(humans["symbol"].str.upper()))
    is_single = mice["entrez"].isin(pairs.loc[~is_shared, "mouse_entrez"])
    mice["one_to_one"] = is_single & ~is_crossed & (other != "")

    humans = _species("human", humans.assign(homolog="", one_to_one=False), pairs)
    former = humans["symbol"].map(_FORMER_NAMES).fillna("")
    humans["aliases"] = (humans["aliases"] + " " + former).str.strip()
    mice = _species("mouse", mice, pairs)
    has_homolog = mice["homolog"] != ""
    table = pd.concat([humans, mice[has_homolog], mice[~has_homolog]], ignore_index=True)
    return table[["species", *_GENE_COLUMNS, "aliases", "homolog", "one_to_one"]]


def _read(path: PathLike, columns: list[str]) -> pd.DataFrame:
    table = read_table(path, columns)
    if absent := [column for column in columns if column not in table]:
        raise InputError(f"{path} lacks the column {listing(absent)}.")
    return table[columns].replace("NA", "")


def _species(species: str, links: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """Gather Ensembl's links to Entrez IDs by gene, and add what only HomoloGene knows."""
    listed = pairs[[f"{species}_entrez", f"{species}_symbol"]].drop_duplicates()
    listed = listed.set_axis(["entrez", "symbol"], axis=1)
    alias = links["entrez"].map(listed.drop_duplicates("entrez").set_index("entrez")["symbol"])
    # Ensembl links some Entrez IDs to a neighbour too. The ID goes to the gene that HomoloGene
    # names, or else to the one with the fewest other links.
    ranked = links.assign(
        is_disputed=alias != links["symbol"],
        link_count=links.groupby("ensembl")["entrez"].transform("size"),
    ).sort_values(["is_disputed", "link_count", "ensembl"])
    is_owner = ranked.groupby("entrez")["symbol"].transform("first") == ranked["symbol"]
    # An alias that is now another gene's symbol must not capture that gene.
    is_free = ~alias.fillna("").str.upper().isin(links["symbol"].str.upper())
    links = links.assign(
        entrez=links["entrez"].where(is_owner, ""),
        aliases=alias.fillna("").where(is_owner & is_free, ""),
    )
    genes = links.drop_duplicates("ensembl").set_index("ensembl")
    for column in ("entrez", "aliases"):
        named = links[links[column] != ""].drop_duplicates(["ensembl", column])
        joined = named.groupby("ensembl")[column].agg(" ".join)
        genes[column] = joined.reindex(genes.index, fill_value="")
    unlinked = listed[~listed["entrez"].isin(links["entrez"])]
    unlinked = unlinked.assign(ensembl="", aliases="", homolog="", one_to_one=False)
    return pd.concat([genes.reset_index(), unlinked], ignore_index=True).assign(species=species)
