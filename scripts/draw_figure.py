from circaflow.papers.render import render
from circaflow.plots import save_figure
from circaflow.tables import write_table
from circaflow.workflow.job import job

with job(snakemake):
    settings, output = snakemake.params.settings, snakemake.output
    figure, table = render(snakemake.wildcards.figure, settings["datasets"])
    save_figure(figure, output.pdf, output.png, dpi=settings["dpi"])
    write_table(table, output.table)
