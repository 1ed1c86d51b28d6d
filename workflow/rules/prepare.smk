"""From any source to one validated study, and the record of the run."""


# The rules of all other steps inherit this one's script and environment.
rule prepare_study:
    input:
        plan.reads("prepare_study"),
    output:
        plan.writes("prepare_study"),
    log:
        "logs/{dataset}/prepare_study.log",
    conda:
        PYTHON_ENV
    resources:
        mem_mb=scaled(1000, 20),
        runtime=scaled(10, 0.02),
    params:
        **plan.params("prepare_study"),
    script:
        "../../scripts/run_step.py"


use rule prepare_study as record_run with:
    input:
        plan.reads("record_run"),
    output:
        plan.writes("record_run"),
    log:
        "logs/{dataset}/record_run.log",
    localrule: True
    params:
        **plan.params("record_run"),


DEMO = {
    "expression": "resources/demo/counts.tsv",
    "samples": "resources/demo/samples.tsv",
    "truth": "resources/demo/truth.tsv",
}


rule simulate_demo:
    input:
        plan.unless_supplied(*DEMO.values()),
    output:
        **DEMO,
    log:
        "logs/simulate_demo.log",
    localrule: True
    conda:
        PYTHON_ENV
    script:
        "../../scripts/simulate_demo.py"
