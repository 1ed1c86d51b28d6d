from circaflow.rhythm.calls import call_genes
from circaflow.rhythm.fitting import load_fit
from circaflow.study.study import load_outline
from circaflow.tables import write_table
from circaflow.workflow.job import job

with job(snakemake):
    outline = load_outline(snakemake.input.study)
    fit, cutoffs = load_fit(snakemake.input.fit), snakemake.params.settings["cutoffs"]
    if fit.record.get("time_scale") == "internal":
        from circaflow.internal_time import call_inferred

        results = call_inferred(fit, cutoffs)
    else:
        results = call_genes(fit, cutoffs)
    for name, path in snakemake.output.items():
        write_table(outline.gene_table(getattr(results, name)), path)
