from circaflow.sources.catalogue import save_catalogue
from circaflow.sources.download import CACHE, configured_client
from circaflow.sources.sheet import list_samples
from circaflow.tables import write_table
from circaflow.workflow.job import job

with job(snakemake), configured_client(snakemake.config) as client:
    source = dict(snakemake.input.items()) or {"accession": snakemake.params.settings["accession"]}
    catalogue, sheet = list_samples(source, client, CACHE)
    save_catalogue(catalogue, snakemake.output.catalogue)
    write_table(sheet, snakemake.output.sheet)
