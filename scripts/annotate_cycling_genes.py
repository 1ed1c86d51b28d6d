from circaflow.study import load_study
from circaflow.tables import write_table
from circaflow.tables.results import read_result
from circaflow.workflow.gene_sets import annotated_cyclers, study_sets
from circaflow.workflow.job import job

with job(snakemake):
    files = snakemake.input
    sets = study_sets(load_study(files.study, counts=False), snakemake.params.collections)
    table = annotated_cyclers(read_result(files.rhythm).set_index("gene"), sets)
    write_table(table, snakemake.output.table)
