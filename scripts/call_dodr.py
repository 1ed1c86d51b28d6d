from circaflow.evaluation.comparison import agreement, call_dodr
from circaflow.evaluation.plan import load_part
from circaflow.rhythm.fitting import load_fit
from circaflow.study.study import load_outline
from circaflow.tables import write_table
from circaflow.workflow.job import job

with job(snakemake):
    statistics, fit = load_part(snakemake.input.statistics), load_fit(snakemake.input.fit)
    calls = call_dodr(statistics, fit, snakemake.params.settings["dodr_rhythm_cutoff"])
    write_table(load_outline(snakemake.input.study).gene_table(calls), snakemake.output.dodr)
    write_table(agreement(calls), snakemake.output.agreement)
