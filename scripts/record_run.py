from circaflow.study.study import load_outline
from circaflow.tables import write_json
from circaflow.workflow.job import job
from circaflow.workflow.provenance import run_record

with job(snakemake):
    record = run_record(snakemake.params.settings, load_outline(snakemake.input.study).record)
    write_json(record, snakemake.output.record)
