from circaflow.evaluation.permutation import permutation_summary
from circaflow.evaluation.plan import gather
from circaflow.tables import write_table
from circaflow.tables.results import read_result
from circaflow.workflow.job import job

with job(snakemake):
    counts = gather(snakemake.input.batches)
    summary = permutation_summary(counts, read_result(snakemake.input.agreement))
    write_table(summary, snakemake.output.summary)
    write_table(counts, snakemake.output.counts)
