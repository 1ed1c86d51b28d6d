"""The phases of untimed samples, and what is learned from timed ones to find them."""

ANALYSIS_RESULTS["ordering"] = ordering_results


checkpoint order_samples:
    input:
        unpack(ordering_inputs),
        study="work/{dataset}/study.npz",
    output:
        summary="results/{dataset}/ordering.json",
        phases="results/{dataset}/phases.tsv",
        genes="results/{dataset}/ordering_genes.tsv",
        null="results/{dataset}/ordering_null.tsv",
        accuracy="results/{dataset}/ordering_accuracy.tsv",
    log:
        "logs/{dataset}/order_samples.log",
    conda:
        PYTHON_ENV
    threads: 1
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(20, 0.1),
    params:
        settings=ordering_params,
        is_untimed=lambda wildcards: not project.is_timed(wildcards.dataset),
    script:
        "../../scripts/order_samples.py"


rule save_phase_model:
    input:
        unpack(ordering_inputs),
        study="work/{dataset}/study.npz",
    output:
        model="results/{dataset}/phase_model.npz",
    log:
        "logs/{dataset}/save_phase_model.log",
    conda:
        PYTHON_ENV
    threads: 1
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.02),
    params:
        settings=ordering_params,
    script:
        "../../scripts/save_phase_model.py"


rule compare_peaks:
    input:
        own="results/{dataset}/rhythm.tsv",
        other=lambda wildcards: f"results/{own_ordering(wildcards)['compare_with']}/rhythm.tsv",
    output:
        genes="results/{dataset}/peak_agreement.tsv",
        summary="results/{dataset}/peak_agreement.json",
    log:
        "logs/{dataset}/compare_peaks.log",
    localrule: True
    conda:
        PYTHON_ENV
    params:
        settings=project.pick("seed"),
    script:
        "../../scripts/compare_peaks.py"


rule ordering_by_size:
    input:
        unpack(ordering_inputs),
        study="work/{dataset}/study.npz",
    output:
        table="results/{dataset}/ordering_by_size.tsv",
    log:
        "logs/{dataset}/ordering_by_size.log",
    conda:
        PYTHON_ENV
    threads: 1
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(20, 0.1),
    params:
        settings=ordering_params,
    script:
        "../../scripts/ordering_by_size.py"


rule derive_clock_prior:
    input:
        study="work/{dataset}/study.npz",
    output:
        prior="results/{dataset}/clock_prior.tsv",
    log:
        "logs/{dataset}/derive_clock_prior.log",
    conda:
        PYTHON_ENV
    threads: 1
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.02),
    params:
        settings=project.pick(),
        tissue=lambda wildcards: own_ordering(wildcards).get("tissue"),
    script:
        "../../scripts/derive_clock_prior.py"


rule derive_seed_lists:
    input:
        unpack(lambda wildcards: own_ordering(wildcards).get("annotation", {})),
        study="work/{dataset}/study.npz",
    output:
        catalogue="results/{dataset}/cycling_genes.tsv.gz",
    log:
        "logs/{dataset}/derive_seed_lists.log",
    conda:
        PYTHON_ENV
    threads: 1
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.02),
    params:
        settings=project.pick(),
        tissue=lambda wildcards: own_ordering(wildcards).get("tissue"),
    script:
        "../../scripts/derive_seed_lists.py"
