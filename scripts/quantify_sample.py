from pathlib import Path

from circaflow.sources.catalogue import Sample
from circaflow.sources.download import configured_client
from circaflow.sources.reads import borrowed_reads
from circaflow.sources.salmon import quantify
from circaflow.workflow.job import job

with job(snakemake):
    sample = Sample.from_fields(snakemake.params.sample)
    index, output = Path(snakemake.input.salmon_index), Path(snakemake.output.folder)
    options = (snakemake.threads, snakemake.params.library, sample.library)
    if snakemake.input.get("downloads"):
        folder = Path(snakemake.input.downloads)
        with configured_client(snakemake.config) as client, borrowed_reads(sample, client, folder):
            quantify(index, sample.downloaded_runs(folder), output, *options)
    else:
        runs = [[Path(file.location) for file in run] for run in sample.runs]
        quantify(index, runs, output, *options)
