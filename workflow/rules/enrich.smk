"""Gene sets: those that change, those that peak together, and the cycling genes in each."""


use rule prepare_study as phase_sets with:
    input:
        plan.reads("phase_sets"),
    output:
        plan.writes("phase_sets"),
    log:
        "logs/{dataset}/phase_sets.log",
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.02),
    params:
        **plan.params("phase_sets"),


use rule prepare_study as differential_sets with:
    input:
        plan.reads("differential_sets"),
    output:
        plan.writes("differential_sets"),
    log:
        "logs/{dataset}/differential_sets.log",
    resources:
        mem_mb=scaled(1000, 6),
        runtime=scaled(10, 0.05),
    params:
        **plan.params("differential_sets"),


use rule prepare_study as annotate_cycling_genes with:
    input:
        plan.reads("annotate_cycling_genes"),
    output:
        plan.writes("annotate_cycling_genes"),
    log:
        "logs/{dataset}/annotate_cycling_genes.log",
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.02),
    params:
        **plan.params("annotate_cycling_genes"),
