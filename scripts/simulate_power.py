from circaflow.evaluation.power import power_table
from circaflow.results.parts import save_part
from circaflow.workflow.job import job

with job(snakemake):
    table = power_table(int(snakemake.wildcards.time_points), snakemake.params.settings)
    save_part(table, snakemake.output.table)
