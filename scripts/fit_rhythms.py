from circaflow.rhythm.fitting import fit_rhythms, save_fit
from circaflow.rhythm.settings import ModelSettings
from circaflow.study import load_study
from circaflow.workflow.job import job

with job(snakemake):
    settings = snakemake.params.settings
    study = load_study(snakemake.input.study, counts=settings["voom"])
    counts = study.require_counts() if settings["voom"] else None
    files = dict(snakemake.input.items())
    if "phases" in files:
        from circaflow.workflow.ordering import fit_on_phases

        fit = fit_on_phases(study, settings, files, counts)
    else:
        design = ModelSettings.from_config(settings)
        fit = fit_rhythms(study.expression, study.samples, design, counts)
    save_fit(fit, snakemake.output.fit)
