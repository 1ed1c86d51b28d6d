"""From reads to salmon's estimates."""

from circaflow.sources.settings import MAPPING_KEYS, MAPPING_RATES
from circaflow.workflow.source_jobs import ENSEMBL_FASTA, INDEX, QUANTIFIED, READS

# A sample holds one of these places from the start of its download to the end of salmon, which
# has priority and so takes over the place. `temp` alone would let all downloads pile up.
if "samples_on_disk" not in workflow.global_resources:
    workflow.register_resource("samples_on_disk", plan.config["downloads"]["samples_on_disk"])


rule fetch_transcriptome:
    input:
        plan.unless_supplied(ENSEMBL_FASTA),
    output:
        fasta=ENSEMBL_FASTA,
    log:
        "logs/transcriptomes/{species}-{release}.fetch.log",
    wildcard_constraints:
        species="[a-z0-9_]+",
        release="[0-9]+",
    localrule: ON_LOGIN_NODE
    conda:
        PYTHON_ENV
    resources:
        mem_mb=scaled(500),
        runtime=scaled(60),
    script:
        "../../scripts/fetch_transcriptome.py"


rule salmon_index:
    input:
        fasta=plan.planned(sources.indexed_fasta),
    output:
        index=directory(INDEX),
    log:
        "logs/transcriptomes/{reference}.index.log",
    conda:
        "../../envs/salmon.yaml"
    threads: 8
    resources:
        mem_mb=scaled(2000, 60),
        runtime=scaled(20, 0.5),
    params:
        salmon=sources.index_builder,
    script:
        "../../scripts/salmon_index.py"


rule fetch_reads:
    input:
        # Reads would otherwise pile up while the index is built.
        index=plan.planned(lambda wildcards: ancient(sources.index(wildcards))),
    output:
        folder=temp(directory(READS)),
    log:
        "logs/{study}/fetch_reads/{sample}.log",
    wildcard_constraints:
        sample="[^/]+",
    localrule: ON_LOGIN_NODE
    conda:
        PYTHON_ENV
    resources:
        samples_on_disk=1,
        # Under a memory limit, downloads must not run ahead of a salmon that has to wait.
        mem_mb=growing(4000, 100, sources.read_gigabytes) if ON_LOGIN_NODE else 500,
        runtime=growing(30, 20, sources.read_gigabytes),
    params:
        sample=sources.sample_fields,
    script:
        "../../scripts/fetch_reads.py"


rule quantify_sample:
    input:
        unpack(plan.planned(sources.salmon_inputs)),
    output:
        folder=directory(QUANTIFIED),
    log:
        "logs/{study}/quantify_sample/{sample}.log",
    wildcard_constraints:
        sample="[^/]+",
    priority: 10
    conda:
        "../../envs/salmon.yaml"
    # Only on one thread is salmon repeatable; samples run side by side instead.
    threads: 1
    resources:
        samples_on_disk=sources.downloaded_samples,
        mem_mb=growing(4000, 100, sources.read_gigabytes),
        runtime=growing(20, 30, sources.read_gigabytes),
    params:
        sample=sources.sample_fields,
        library=sources.library,
    script:
        "../../scripts/quantify_sample.py"


rule mapping_rates:
    input:
        plan.planned(sources.salmon_outputs),
    output:
        table=MAPPING_RATES,
    log:
        "logs/{study}/mapping_rates.log",
    localrule: True
    conda:
        PYTHON_ENV
    params:
        folders=sources.salmon_folders,
        settings=plan.source_settings(MAPPING_RATES, *MAPPING_KEYS),
    script:
        "../../scripts/mapping_rates.py"
