from circaflow.report.analysis import load_analysis
from circaflow.report.page import build_report
from circaflow.workflow.job import job

with job(snakemake):
    files = snakemake.input
    analysis = load_analysis(snakemake.wildcards.dataset, dict(files.items()), files.results)
    build_report(analysis).write(snakemake.output.page, snakemake.output.figures)
