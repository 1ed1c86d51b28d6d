"""Gene sets: those that change, those that peak together, and the cycling genes in each."""

from functools import partial


include: "enrich_common.smk"


ANALYSIS_RESULTS["gene_sets"] = gene_set_results


rule phase_sets:
    input:
        study="work/{dataset}/study.npz",
        rhythm="results/{dataset}/rhythm.tsv",
        phases=inferred_phases,
        gmt=partial(gmt_inputs, "gene_sets"),
    output:
        table="results/{dataset}/phase_sets.tsv",
    log:
        "logs/{dataset}/phase_sets.log",
    conda:
        PYTHON_ENV
    threads: 1
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.02),
    params:
        collections=partial(gmt_collections, "gene_sets"),
        settings=project.pick(*MODEL_SETTINGS, "smallest_gene_set"),
    script:
        "../../scripts/phase_sets.py"


rule differential_sets:
    input:
        study="work/{dataset}/study.npz",
        rhythm="results/{dataset}/rhythm.tsv",
        changes="results/{dataset}/differential_rhythm.tsv",
        phases=inferred_phases,
        gmt=partial(gmt_inputs, "gene_sets"),
    output:
        table="results/{dataset}/gene_sets.tsv",
    log:
        "logs/{dataset}/differential_sets.log",
    conda:
        PYTHON_ENV
    threads: 1
    resources:
        mem_mb=scaled(1000, 4),
        runtime=scaled(10, 0.05),
    params:
        collections=partial(gmt_collections, "gene_sets"),
        settings=project.pick(*MODEL_SETTINGS, "voom", "smallest_gene_set"),
    script:
        "../../scripts/differential_sets.py"


rule annotate_cycling_genes:
    input:
        study="work/{dataset}/study.npz",
        rhythm="results/{dataset}/rhythm.tsv",
        gmt=partial(gmt_inputs, "annotations"),
    output:
        table="results/{dataset}/annotated_genes.tsv",
    log:
        "logs/{dataset}/annotate_cycling_genes.log",
    conda:
        PYTHON_ENV
    threads: 1
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.02),
    params:
        collections=partial(gmt_collections, "annotations"),
        settings=project.pick(),
    script:
        "../../scripts/annotate_cycling_genes.py"
