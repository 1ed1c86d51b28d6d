"""The phases of untimed samples, and what is learned from timed ones to find them."""


checkpoint order_samples:
    input:
        plan.reads("order_samples"),
    output:
        plan.writes("order_samples"),
    log:
        "logs/{dataset}/order_samples.log",
    conda:
        PYTHON_ENV
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(20, 0.1),
    params:
        **plan.params("order_samples"),
    script:
        "../../scripts/run_step.py"


use rule prepare_study as save_phase_model with:
    input:
        plan.reads("save_phase_model"),
    output:
        plan.writes("save_phase_model"),
    log:
        "logs/{dataset}/save_phase_model.log",
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.02),
    params:
        **plan.params("save_phase_model"),


use rule prepare_study as compare_peaks with:
    input:
        plan.reads("compare_peaks"),
    output:
        plan.writes("compare_peaks"),
    log:
        "logs/{dataset}/compare_peaks.log",
    localrule: True
    params:
        **plan.params("compare_peaks"),


use rule prepare_study as ordering_by_size with:
    input:
        plan.reads("ordering_by_size"),
    output:
        plan.writes("ordering_by_size"),
    log:
        "logs/{dataset}/ordering_by_size.log",
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(20, 0.1),
    params:
        **plan.params("ordering_by_size"),


use rule prepare_study as derive_clock_prior with:
    input:
        plan.reads("derive_clock_prior"),
    output:
        plan.writes("derive_clock_prior"),
    log:
        "logs/{dataset}/derive_clock_prior.log",
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.02),
    params:
        **plan.params("derive_clock_prior"),


use rule prepare_study as derive_seed_lists with:
    input:
        plan.reads("derive_seed_lists"),
    output:
        plan.writes("derive_seed_lists"),
    log:
        "logs/{dataset}/derive_seed_lists.log",
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.02),
    params:
        **plan.params("derive_seed_lists"),


use rule prepare_study as derive_gene_names with:
    input:
        plan.reads("derive_gene_names"),
    output:
        plan.writes("derive_gene_names"),
    log:
        "logs/{dataset}/derive_gene_names.log",
    localrule: True
    params:
        **plan.params("derive_gene_names"),


use rule prepare_study as compare_levels with:
    input:
        plan.reads("compare_levels"),
    output:
        plan.writes("compare_levels"),
    log:
        "logs/{dataset}/compare_levels.log",
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.02),
    params:
        **plan.params("compare_levels"),


use rule prepare_study as measure_clock_strength with:
    input:
        plan.reads("measure_clock_strength"),
    output:
        plan.writes("measure_clock_strength"),
    log:
        "logs/{dataset}/measure_clock_strength.log",
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.02),
    params:
        **plan.params("measure_clock_strength"),


use rule prepare_study as train_time_model with:
    input:
        plan.reads("train_time_model"),
    output:
        plan.writes("train_time_model"),
    log:
        "logs/{dataset}/train_time_model.log",
    resources:
        mem_mb=scaled(1000, 6),
        runtime=scaled(10, 0.02),
    params:
        **plan.params("train_time_model"),
