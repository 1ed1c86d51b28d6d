from pathlib import Path

from circaflow.sources.salmon import quantify
from circaflow.workflow.job import job

with job(snakemake):
    runs = [list(map(Path, run)) for run in snakemake.params.runs]
    quantify(Path(snakemake.input.index), runs, Path(snakemake.output.folder), snakemake.threads)
