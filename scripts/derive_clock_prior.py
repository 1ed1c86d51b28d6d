from circaflow.study import load_study
from circaflow.tables import write_table
from circaflow.workflow.job import job
from circaflow.workflow.ordering import study_prior

with job(snakemake):
    study = load_study(snakemake.input.study, counts=False)
    write_table(study_prior(study, snakemake.params.tissue).round(5), snakemake.output.prior)
