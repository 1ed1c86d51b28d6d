"""Rhythmic, differentially rhythmic and differentially expressed genes."""

ANALYSIS_RESULTS["rhythm"] = lambda dataset: rhythm_results(dataset, "rhythm")
ANALYSIS_RESULTS["differential"] = lambda dataset: rhythm_results(
    dataset, "differential_rhythm", "differential_expression"
)


rule fit_rhythms:
    input:
        unpack(inferred_times),
        study="work/{dataset}/study.npz",
    output:
        fit="work/{dataset}/rhythm_fit.npz",
    log:
        "logs/{dataset}/fit_rhythms.log",
    conda:
        PYTHON_ENV
    threads: 1
    resources:
        mem_mb=scaled(1000, 4),
        runtime=scaled(10, 0.02),
    params:
        settings=project.pick(*MODEL_SETTINGS, "voom"),
    script:
        "../../scripts/fit_rhythms.py"


rule call_rhythms:
    input:
        study="work/{dataset}/study.npz",
        fit="work/{dataset}/rhythm_fit.npz",
    output:
        rhythm="results/{dataset}/rhythm.tsv",
    log:
        "logs/{dataset}/call_rhythms.log",
    localrule: True
    conda:
        PYTHON_ENV
    params:
        settings=project.pick(*CUTOFF_SETTINGS),
    script:
        "../../scripts/call_genes.py"


use rule call_rhythms as call_differences with:
    output:
        differential_rhythm="results/{dataset}/differential_rhythm.tsv",
        differential_expression="results/{dataset}/differential_expression.tsv",
    log:
        "logs/{dataset}/call_differences.log",
    localrule: True
