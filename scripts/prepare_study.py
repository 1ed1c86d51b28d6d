from circaflow.study import save_study
from circaflow.tables import write_table
from circaflow.workflow.job import job
from circaflow.workflow.preparation import prepare_study

with job(snakemake):
    files = dict(snakemake.input.items())
    study = prepare_study(files, snakemake.params.settings, snakemake.wildcards.dataset)
    save_study(study, snakemake.output.study)
    write_table(study.samples, snakemake.output.samples)
