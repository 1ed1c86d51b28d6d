from circaflow.sources.catalogue import Plan
from circaflow.sources.download import CACHE, configured_client
from circaflow.sources.inputs import fetch_inputs
from circaflow.sources.settings import SourceSettings
from circaflow.workflow.job import job

with job(snakemake), configured_client(snakemake.config) as client:
    settings = SourceSettings.from_config(snakemake.params.settings)
    fetch_inputs(Plan.from_fields(snakemake.params.plan), settings, client, CACHE)
