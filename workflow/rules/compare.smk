"""Other methods on the same study: DODR, its agreement with LimoRhyde, and Lomb-Scargle."""

from functools import partial


include: "compare_common.smk"


ANALYSIS_RESULTS["dodr"] = partial(comparison_results, "dodr", ["dodr", "agreement"])
ANALYSIS_RESULTS["permutation"] = partial(comparison_results, "permutation", ["permutation"])
ANALYSIS_RESULTS["lomb_scargle"] = lambda dataset: [f"results/{dataset}/lomb_scargle.tsv"]


rule fit_dodr:
    input:
        study="work/{dataset}/study.npz",
    output:
        statistics="work/{dataset}/dodr_fit.npz",
    log:
        "logs/{dataset}/fit_dodr.log",
    conda:
        PYTHON_ENV
    threads: 1
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.05),
    params:
        settings=project.pick(*MODEL_SETTINGS),
    script:
        "../../scripts/fit_dodr.py"


rule call_dodr:
    input:
        study="work/{dataset}/study.npz",
        fit="work/{dataset}/rhythm_fit.npz",
        statistics="work/{dataset}/dodr_fit.npz",
    output:
        dodr="results/{dataset}/dodr.tsv",
        agreement="results/{dataset}/agreement.tsv",
    log:
        "logs/{dataset}/call_dodr.log",
    localrule: True
    conda:
        PYTHON_ENV
    params:
        settings=project.pick("dodr_rhythm_cutoff"),
    script:
        "../../scripts/call_dodr.py"


rule permute_labels:
    input:
        study="work/{dataset}/study.npz",
        fit="work/{dataset}/rhythm_fit.npz",
    output:
        counts="work/{dataset}/permutations/{batch}.npz",
    log:
        "logs/{dataset}/permute_labels/{batch}.log",
    wildcard_constraints:
        batch=r"\d+-\d+",
    conda:
        PYTHON_ENV
    threads: 1
    resources:
        mem_mb=scaled(1000, 4),
        runtime=scaled(10, 0.5),
    params:
        settings=project.pick(*MODEL_SETTINGS, "voom", "dodr_rhythm_cutoff"),
    script:
        "../../scripts/permute_labels.py"


rule summarise_permutations:
    input:
        batches=permutation_batches,
        agreement="results/{dataset}/agreement.tsv",
    output:
        summary="results/{dataset}/permutation.tsv",
        counts="results/{dataset}/permutation_counts.tsv",
    log:
        "logs/{dataset}/summarise_permutations.log",
    localrule: True
    conda:
        PYTHON_ENV
    script:
        "../../scripts/summarise_permutations.py"


rule compare_across_studies:
    input:
        agreements=partial(tables_across_studies, "agreement", {"dodr", "permutation"}),
        permutations=partial(tables_across_studies, "permutation", {"permutation"}),
    output:
        table="results/method_comparison.tsv",
    log:
        "logs/compare_across_studies.log",
    localrule: True
    conda:
        PYTHON_ENV
    script:
        "../../scripts/compare_across_studies.py"


rule lomb_scargle:
    input:
        study="work/{dataset}/study.npz",
    output:
        table="results/{dataset}/lomb_scargle.tsv",
    log:
        "logs/{dataset}/lomb_scargle.log",
    conda:
        PYTHON_ENV
    threads: 1
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.02),
    params:
        settings=project.pick(*MODEL_SETTINGS),
    script:
        "../../scripts/lomb_scargle.py"
