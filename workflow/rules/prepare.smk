"""From any source to one validated study."""


rule prepare_study:
    input:
        unpack(study_files),
    output:
        study="work/{dataset}/study.npz",
        samples="results/{dataset}/samples.tsv",
    log:
        "logs/{dataset}/prepare_study.log",
    conda:
        PYTHON_ENV
    threads: 1
    resources:
        mem_mb=scaled(1000, 20),
        runtime=scaled(10, 0.02),
    params:
        settings=project.pick(*SHEET_SETTINGS, "scale", "duplicate_genes"),
    script:
        "../../scripts/prepare_study.py"


rule record_run:
    input:
        study="work/{dataset}/study.npz",
    output:
        record="results/{dataset}/run.json",
    log:
        "logs/{dataset}/record_run.log",
    localrule: True
    conda:
        PYTHON_ENV
    params:
        settings=lambda wildcards: project.settings(wildcards.dataset),
    script:
        "../../scripts/record_run.py"


rule simulate_demo:
    output:
        expression="resources/demo/counts.tsv",
        samples="resources/demo/samples.tsv",
        truth="resources/demo/truth.tsv",
    log:
        "logs/simulate_demo.log",
    localrule: True
    conda:
        PYTHON_ENV
    script:
        "../../scripts/simulate_demo.py"
