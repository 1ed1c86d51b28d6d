from circaflow.sources.mapping_rates import mapping_table
from circaflow.tables import write_table
from circaflow.workflow.job import job

with job(snakemake):
    table = mapping_table(snakemake.params.folders, snakemake.params.settings["min_mapping_rate"])
    write_table(table, snakemake.output.table)
