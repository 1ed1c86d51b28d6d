from circaflow.quality import save_quality
from circaflow.report.checks import check_study
from circaflow.study import load_study
from circaflow.tables import write_table
from circaflow.workflow.job import job

with job(snakemake):
    quality = check_study(load_study(snakemake.input.study), snakemake.params.settings)
    save_quality(quality, snakemake.output.quality)
    write_table(quality.table, snakemake.output.table)
