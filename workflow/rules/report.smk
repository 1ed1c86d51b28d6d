"""Checks on each study's samples, and its report."""


include: "report_common.smk"


report: "../report/workflow.rst"


if project.config["report"]:
    DATASET_RESULTS.append("results/{dataset}/report.html")


rule check_samples:
    input:
        study="work/{dataset}/study.npz",
    output:
        quality="work/{dataset}/quality.npz",
        table=report(
            "results/{dataset}/sample_quality.tsv",
            caption="../report/sample_quality.rst",
            category="{dataset}",
            subcategory="Tables",
            labels={"table": "sample quality"},
        ),
    log:
        "logs/{dataset}/check_samples.log",
    conda:
        PYTHON_ENV
    threads: 1
    resources:
        mem_mb=scaled(1000, 2),
        runtime=scaled(10, 0.01),
    params:
        settings=project.pick(*MODEL_SETTINGS),
    script:
        "../../scripts/check_samples.py"


rule write_report:
    input:
        unpack(report_inputs),
        study="work/{dataset}/study.npz",
        quality="work/{dataset}/quality.npz",
        run="results/{dataset}/run.json",
    output:
        page=report(
            "results/{dataset}/report.html",
            caption="../report/report.rst",
            category="{dataset}",
            subcategory="Report",
            labels={"page": "findings, quality and gene browser"},
        ),
        figures=report(
            directory("results/{dataset}/figures"),
            patterns=["{figure}.svg"],
            caption="../report/figure.rst",
            category="{dataset}",
            subcategory="Figures",
            labels={"figure": "{figure}"},
        ),
    log:
        "logs/{dataset}/write_report.log",
    conda:
        PYTHON_ENV
    threads: 1
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.01),
    params:
        settings=project.pick(),
    script:
        "../../scripts/write_report.py"
