from circaflow.study import load_study
from circaflow.tables import write_table
from circaflow.tables.results import read_result
from circaflow.workflow.gene_sets import differential_sets, study_model, study_sets
from circaflow.workflow.job import job

with job(snakemake):
    files, settings = snakemake.input, snakemake.params.settings
    study = load_study(files.study, counts=settings["voom"])
    sets = study_sets(study, snakemake.params.collections, settings["smallest_gene_set"])
    model = study_model(study, settings, files.phases or None)
    rhythm, changes = (
        read_result(path).set_index("gene") for path in (files.rhythm, files.changes)
    )
    write_table(differential_sets(study, model, rhythm, changes, sets), snakemake.output.table)
