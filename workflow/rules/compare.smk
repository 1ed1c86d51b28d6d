"""Other methods on the same study: DODR, its agreement with LimoRhyde, and Lomb-Scargle."""


use rule prepare_study as fit_dodr with:
    input:
        plan.reads("fit_dodr"),
    output:
        plan.writes("fit_dodr"),
    log:
        "logs/{dataset}/fit_dodr.log",
    resources:
        mem_mb=scaled(1000, 8),
        runtime=scaled(10, 0.05),
    params:
        **plan.params("fit_dodr"),


use rule prepare_study as call_dodr with:
    input:
        plan.reads("call_dodr"),
    output:
        plan.writes("call_dodr"),
    log:
        "logs/{dataset}/call_dodr.log",
    localrule: True
    params:
        **plan.params("call_dodr"),


use rule prepare_study as permute_labels with:
    input:
        plan.reads("permute_labels"),
    output:
        plan.writes("permute_labels"),
    log:
        "logs/{dataset}/permute_labels/{batch}.log",
    resources:
        mem_mb=scaled(1000, 8),
        runtime=scaled(10, 0.5),
    params:
        **plan.params("permute_labels"),


use rule prepare_study as summarise_permutations with:
    input:
        plan.reads("summarise_permutations"),
    output:
        plan.writes("summarise_permutations"),
    log:
        "logs/{dataset}/summarise_permutations.log",
    localrule: True
    params:
        **plan.params("summarise_permutations"),


use rule prepare_study as compare_across_studies with:
    input:
        plan.reads("compare_across_studies"),
    output:
        plan.writes("compare_across_studies"),
    log:
        "logs/compare_across_studies.log",
    localrule: True
    params:
        **plan.params("compare_across_studies"),


use rule prepare_study as lomb_scargle with:
    input:
        plan.reads("lomb_scargle"),
    output:
        plan.writes("lomb_scargle"),
    log:
        "logs/{dataset}/lomb_scargle.log",
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.02),
    params:
        **plan.params("lomb_scargle"),
