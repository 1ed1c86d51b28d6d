from circaflow.study import load_study
from circaflow.tables import write_table
from circaflow.workflow.job import job
from circaflow.workflow.ordering import size_table

with job(snakemake):
    study = load_study(snakemake.input.study, counts=False)
    table = size_table(study, snakemake.params.settings, dict(snakemake.input.items()))
    write_table(table, snakemake.output.table)
