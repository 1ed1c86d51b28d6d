from circaflow.figures.comparisons import tissue_orderings
from circaflow.study import load_study
from circaflow.tables import write_table
from circaflow.workflow.job import job

with job(snakemake):
    study = load_study(snakemake.input.study, counts=False)
    write_table(tissue_orderings(study, snakemake.params.settings), snakemake.output.table)
