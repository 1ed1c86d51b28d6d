from circaflow.evaluation.simulation import score_data_sets
from circaflow.results.parts import batch_numbers, save_part
from circaflow.workflow.job import job

with job(snakemake):
    numbers = batch_numbers(snakemake.wildcards.batch)
    save_part(score_data_sets(numbers, snakemake.params.settings), snakemake.output.genes)
