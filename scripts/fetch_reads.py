from pathlib import Path

from circaflow.sources.catalogue import Sample
from circaflow.sources.download import configured_client
from circaflow.sources.reads import fetch_reads
from circaflow.workflow.job import job

with job(snakemake), configured_client(snakemake.config) as client:
    fetch_reads(Sample.from_fields(snakemake.params.sample), client, Path(snakemake.output.folder))
