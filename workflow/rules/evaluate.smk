"""The methods on simulated data: detection, error rates and power."""

simulations = plan.simulations


rule score_simulations:
    output:
        genes="work/simulation/data_sets/{batch}.npz",
    log:
        "logs/simulation/data_sets/{batch}.log",
    conda:
        PYTHON_ENV
    resources:
        mem_mb=growing(1000, 80, simulations.million_values),
        runtime=growing(10, 2, simulations.million_values),
    params:
        settings=plan.planned(simulations.settings),
    script:
        "../../scripts/score_simulations.py"


rule summarise_simulations:
    input:
        batches=plan.planned(simulations.batches),
    output:
        detection="results/simulation/detection.tsv",
        null="results/simulation/null.tsv",
        false_discoveries="results/simulation/false_discoveries.tsv",
    log:
        "logs/simulation/summarise_simulations.log",
    conda:
        PYTHON_ENV
    resources:
        mem_mb=scaled(1000, 6),
        runtime=scaled(10, 0.01),
    script:
        "../../scripts/summarise_simulations.py"


rule simulate_power:
    output:
        table="work/simulation/power/{time_points}.npz",
    log:
        "logs/simulation/power/{time_points}.log",
    wildcard_constraints:
        time_points=r"\d+",
    conda:
        PYTHON_ENV
    resources:
        mem_mb=growing(1000, 80, simulations.million_values),
        runtime=growing(10, 2, simulations.million_values),
    params:
        settings=plan.planned(simulations.settings),
    script:
        "../../scripts/simulate_power.py"


rule power_table:
    input:
        batches=plan.planned(simulations.power_batches),
    output:
        table="results/simulation/power.tsv",
    log:
        "logs/simulation/power_table.log",
    localrule: True
    conda:
        PYTHON_ENV
    script:
        "../../scripts/power_table.py"
