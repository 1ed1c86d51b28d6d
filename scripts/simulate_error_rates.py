from circaflow.papers.comparisons import preset_errors
from circaflow.tables import write_table
from circaflow.workflow.job import job

with job(snakemake):
    write_table(preset_errors(**snakemake.params.settings), snakemake.output.table)
