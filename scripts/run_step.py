from circaflow.workflow.job import job
from circaflow.workflow.steps import run_step

with job(snakemake):
    run_step(snakemake)
