from circaflow.evaluation.comparison import compared_genes
from circaflow.evaluation.permutation import permutation_counts
from circaflow.evaluation.plan import batch_numbers, save_part
from circaflow.rhythm.fitting import load_fit
from circaflow.rhythm.model import build_model
from circaflow.rhythm.settings import ModelSettings
from circaflow.study import load_study
from circaflow.workflow.job import job

with job(snakemake):
    settings = snakemake.params.settings
    study = load_study(snakemake.input.study, counts=settings["voom"])
    model = build_model(study.samples, ModelSettings.from_config(settings))
    is_compared = compared_genes(load_fit(snakemake.input.fit), settings["dodr_rhythm_cutoff"])
    numbers = batch_numbers(snakemake.wildcards.batch)
    counts = permutation_counts(study.expression, model, is_compared, numbers, study.counts)
    save_part(counts, snakemake.output.counts)
