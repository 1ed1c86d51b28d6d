from circaflow.notes import collected_notes
from circaflow.sources.catalogue import Plan
from circaflow.sources.download import CACHE, configured_client
from circaflow.sources.inputs import fetch_inputs
from circaflow.sources.measure import measure, measure_salmon
from circaflow.sources.settings import SourceSettings
from circaflow.study import save_measurements
from circaflow.workflow.job import job

with job(snakemake), configured_client(snakemake.config) as client:
    plan = Plan.from_fields(snakemake.params.plan)
    settings = SourceSettings.from_config(snakemake.params.settings)
    with collected_notes() as notes:
        if folders := snakemake.params.folders:
            files, preset = dict(snakemake.input.items()), snakemake.params.settings["preset"]
            measured = measure_salmon(plan, folders, files, settings, preset)
        else:
            measured = measure(plan, fetch_inputs(plan, settings, client, CACHE), settings)
    measured.record["notes"] = notes
    save_measurements(measured, snakemake.output.measurements)
