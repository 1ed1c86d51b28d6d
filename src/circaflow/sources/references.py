"""Fetching gene tables, homologs and gene sets into the cache."""

from pathlib import Path

import pandas as pd

from circaflow.annotation import gene_info_path, read_gene_info, read_homologs, species_name
from circaflow.errors import InputError
from circaflow.sources.download import Client, RemoteFile

MSIGDB_RELEASE = "2025.1"
_MSIGDB_COLLECTIONS = {
    "human": ("Hs", {"hallmark": "h.all", "reactome": "c2.cp.reactome", "go_bp": "c5.go.bp"}),
    "mouse": ("Mm", {"hallmark": "mh.all", "reactome": "m2.cp.reactome", "go_bp": "m5.go.bp"}),
}
_HOMOLOGY_REPORT = "HOM_MouseHumanSequence.rpt"


def fetch_gene_info(client: Client, species: str, cache: Path) -> Path | None:
    """Return NCBI's gene table of a model organism, or None for another species."""
    path = gene_info_path(species)
    if path is None:
        return None
    remote = RemoteFile(client.archives.url("ncbi_gene", path))
    return client.download(remote, cache / "annotation" / Path(path).name)


def fetch_gene_table(client: Client, species: str, cache: Path) -> pd.DataFrame:
    """Return the symbol of each Entrez and Ensembl gene ID of a model organism."""
    path = fetch_gene_info(client, species_name(species), cache)
    if path is None:
        raise InputError(f"No gene table is known for {species!r}. Give one of your own.")
    return read_gene_info(path)


def fetch_homologs(client: Client, cache: Path) -> pd.DataFrame:
    """Return MGI's pairs of mouse and human homologs."""
    remote = RemoteFile(client.archives.url("mgi", _HOMOLOGY_REPORT))
    return read_homologs(client.download(remote, cache / "annotation" / _HOMOLOGY_REPORT))


def fetch_gene_sets(client: Client, collection: str, species: str, destination: Path) -> None:
    """Download MSigDB's `hallmark`, `reactome` or `go_bp` sets, for `human` or `mouse`."""
    code, prefixes = _MSIGDB_COLLECTIONS[species]
    release = f"{MSIGDB_RELEASE}.{code}"
    path = f"{release}/{prefixes[collection]}.v{release}.symbols.gmt"
    client.download(RemoteFile(client.archives.url("msigdb", path)), destination)
