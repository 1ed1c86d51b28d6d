from pathlib import Path

from circaflow.notes import collected_notes, note
from circaflow.study import load_study
from circaflow.tables import write_json, write_table
from circaflow.workflow.job import job
from circaflow.workflow.ordering import accuracy_table, order_study, withdraw_results

with job(snakemake):
    study, output = load_study(snakemake.input.study, counts=False), snakemake.output
    with collected_notes() as notes:
        result = order_study(study, snakemake.params.settings, dict(snakemake.input.items()))
    if not result.is_ordered:
        note(f"The samples could not be ordered. {' '.join(result.reasons)}")
        if snakemake.params.is_untimed:
            withdraw_results(Path(output.summary).parent)
    write_table(result.phases, output.phases)
    write_table(result.genes, output.genes)
    write_table(result.null, output.null)
    write_table(accuracy_table(result), output.accuracy)
    write_json(result.summary() | {"notes": notes}, output.summary)
