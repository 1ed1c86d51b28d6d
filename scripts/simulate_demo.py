from circaflow.simulation.demo import demo_study
from circaflow.tables import write_table
from circaflow.workflow.job import job

with job(snakemake):
    study = demo_study()
    for name, path in snakemake.output.items():
        write_table(getattr(study, name), path)
