from circaflow.evaluation.comparison import fit_dodr
from circaflow.evaluation.plan import save_part
from circaflow.rhythm.model import build_model
from circaflow.rhythm.settings import ModelSettings
from circaflow.study import load_study
from circaflow.workflow.job import job

with job(snakemake):
    study = load_study(snakemake.input.study, counts=False)
    model = build_model(study.samples, ModelSettings.from_config(snakemake.params.settings))
    save_part(fit_dodr(study.expression, model), snakemake.output.statistics)
