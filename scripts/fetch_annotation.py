from pathlib import Path

from circaflow.sources.download import CACHE, configured_client
from circaflow.sources.references import fetch_gene_sets, fetch_gene_table, fetch_homologs
from circaflow.tables import write_table
from circaflow.workflow.job import job

with job(snakemake), configured_client(snakemake.config) as client:
    wildcards, output = snakemake.wildcards, Path(snakemake.output[0])
    if wildcards.get("collection"):
        fetch_gene_sets(client, wildcards.collection, wildcards.species, output)
    elif wildcards.get("species"):
        write_table(fetch_gene_table(client, wildcards.species, CACHE), output)
    else:
        write_table(fetch_homologs(client, CACHE), output)
