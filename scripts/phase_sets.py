from circaflow.study import load_study
from circaflow.tables import write_table
from circaflow.tables.results import read_result
from circaflow.workflow.gene_sets import phase_sets, study_model, study_sets
from circaflow.workflow.job import job

with job(snakemake):
    files, settings = snakemake.input, snakemake.params.settings
    study = load_study(files.study, counts=False)
    sets = study_sets(study, snakemake.params.collections, settings["smallest_gene_set"])
    model = study_model(study, settings, files.phases or None)
    table = phase_sets(read_result(files.rhythm).set_index("gene"), model, sets)
    write_table(table, snakemake.output.table)
