from pathlib import Path

from circaflow.sources.salmon import build_index
from circaflow.workflow.job import job

with job(snakemake):
    build_index(Path(snakemake.input.fasta), Path(snakemake.output.index), snakemake.threads)
