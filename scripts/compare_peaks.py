from circaflow.ordering import peak_agreement
from circaflow.tables import write_json, write_table
from circaflow.workflow.job import job
from circaflow.workflow.ordering import read_peaks

with job(snakemake):
    tables = read_peaks(snakemake.input.own), read_peaks(snakemake.input.other)
    genes, figures = peak_agreement(*tables, snakemake.params.settings["seed"])
    write_table(genes, snakemake.output.genes)
    write_json(figures, snakemake.output.summary)
