from pathlib import Path

from circaflow.workflow.job import job
from circaflow.workflow.ledger import publish
from circaflow.workflow.steps import run_step

with job(snakemake) as origin:
    run_step(snakemake)
    publish(
        origin, Path(snakemake.output.figures), Path(snakemake.output.page).with_name("figures")
    )
