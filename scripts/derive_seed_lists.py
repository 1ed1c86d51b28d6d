from circaflow.study import load_study
from circaflow.tables import write_table
from circaflow.workflow.job import job
from circaflow.workflow.ordering import study_catalogue

with job(snakemake):
    study = load_study(snakemake.input.study, counts=False)
    catalogue = study_catalogue(study, snakemake.params.tissue, dict(snakemake.input.items()))
    write_table(catalogue, snakemake.output.catalogue)
