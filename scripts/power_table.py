from circaflow.results.parts import gather
from circaflow.tables import write_table
from circaflow.workflow.job import job

with job(snakemake):
    order = ["question", "amplitude", "time_points", "replicates"]
    write_table(gather(snakemake.input.batches).sort_values(order), snakemake.output.table)
