from circaflow import InputError
from circaflow.study import load_study
from circaflow.workflow.job import job
from circaflow.workflow.ordering import order_study

with job(snakemake):
    if snakemake.params.settings["method"] == "cyclops":
        raise InputError("CYCLOPS gives no model to save. Set `ordering: {method: clock}`.")
    study = load_study(snakemake.input.study, counts=False)
    result = order_study(study, snakemake.params.settings, dict(snakemake.input.items()))
    result.require_ordered()
    result.model.save(snakemake.output.model)
