from circaflow.evaluation.comparison import across_studies
from circaflow.tables import write_table
from circaflow.tables.results import read_result
from circaflow.workflow.job import job

with job(snakemake):
    agreements = list(map(read_result, snakemake.input.agreements))
    permutations = list(map(read_result, snakemake.input.permutations))
    write_table(across_studies(agreements, permutations), snakemake.output.table)
