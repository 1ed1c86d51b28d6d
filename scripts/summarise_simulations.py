from circaflow.evaluation.simulation import detection, false_discoveries, null_distribution
from circaflow.results.parts import gather
from circaflow.tables import write_table
from circaflow.workflow.job import job

with job(snakemake):
    genes = gather(snakemake.input.batches)
    write_table(detection(genes), snakemake.output.detection)
    write_table(null_distribution(genes), snakemake.output.null)
    write_table(false_discoveries(genes), snakemake.output.false_discoveries)
