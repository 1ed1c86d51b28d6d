"""What is known about genes: their IDs and symbols, their homologs, and lists and sets of them."""

from circaflow.annotation.gene_lists import read_gene_list, read_gmt
from circaflow.annotation.identifiers import (
    gene_info_path,
    read_gene_info,
    read_homologs,
    species_name,
    strip_version,
)

__all__ = [
    "gene_info_path",
    "read_gene_info",
    "read_gene_list",
    "read_gmt",
    "read_homologs",
    "species_name",
    "strip_version",
]
