from circaflow.rhythm.calls import call_genes
from circaflow.rhythm.fitting import load_fit
from circaflow.study.study import load_outline
from circaflow.tables import write_table
from circaflow.workflow.job import job

with job(snakemake):
    outline = load_outline(snakemake.input.study)
    results = call_genes(load_fit(snakemake.input.fit), snakemake.params.settings["cutoffs"])
    for name, path in snakemake.output.items():
        write_table(outline.gene_table(getattr(results, name)), path)
