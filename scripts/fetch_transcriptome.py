from pathlib import Path

from circaflow.sources.download import configured_client
from circaflow.sources.reads import fetch_ensembl
from circaflow.workflow.job import job

with job(snakemake), configured_client(snakemake.config) as client:
    wildcards = snakemake.wildcards
    fetch_ensembl(client, wildcards.species, int(wildcards.release), Path(snakemake.output.fasta))
