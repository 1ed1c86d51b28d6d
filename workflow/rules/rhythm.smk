"""Rhythmic, differentially rhythmic and differentially expressed genes."""


use rule prepare_study as fit_rhythms with:
    input:
        plan.reads("fit_rhythms"),
    output:
        plan.writes("fit_rhythms"),
    log:
        "logs/{dataset}/fit_rhythms.log",
    resources:
        mem_mb=scaled(1000, 8),
        runtime=scaled(10, 0.02),
    params:
        **plan.params("fit_rhythms"),


use rule prepare_study as call_rhythms with:
    input:
        plan.reads("call_rhythms"),
    output:
        plan.writes("call_rhythms"),
    log:
        "logs/{dataset}/call_rhythms.log",
    localrule: True
    params:
        **plan.params("call_rhythms"),


use rule prepare_study as call_differences with:
    input:
        plan.reads("call_differences"),
    output:
        plan.writes("call_differences"),
    log:
        "logs/{dataset}/call_differences.log",
    localrule: True
    params:
        **plan.params("call_differences"),
