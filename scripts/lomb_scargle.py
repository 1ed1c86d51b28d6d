from circaflow.rhythm.lomb_scargle import lomb_scargle
from circaflow.rhythm.model import build_model
from circaflow.rhythm.settings import ModelSettings
from circaflow.study import load_study
from circaflow.tables import write_table
from circaflow.workflow.job import job

with job(snakemake):
    study = load_study(snakemake.input.study, counts=False)
    model = build_model(study.samples, ModelSettings.from_config(snakemake.params.settings))
    write_table(study.gene_table(lomb_scargle(study.expression, model)), snakemake.output.table)
