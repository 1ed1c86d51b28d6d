"""The methods on simulated data: detection, error rates and power."""

from functools import partial

if "simulation" in project.config:
    OTHER_RESULTS += ["results/simulation/detection.tsv", "results/simulation/power.tsv"]


rule score_simulations:
    output:
        genes="work/simulation/data_sets/{batch}.npz",
    log:
        "logs/simulation/data_sets/{batch}.log",
    wildcard_constraints:
        batch=r"\d+-\d+",
    conda:
        PYTHON_ENV
    threads: 1
    resources:
        mem_mb=simulation_resource(1000, 80),
        runtime=simulation_resource(10, 2),
    params:
        settings=partial(simulation_settings, False),
    script:
        "../../scripts/score_simulations.py"


rule summarise_simulations:
    input:
        batches=simulation_batches,
    output:
        detection="results/simulation/detection.tsv",
        null="results/simulation/null.tsv",
        false_discoveries="results/simulation/false_discoveries.tsv",
    log:
        "logs/simulation/summarise_simulations.log",
    conda:
        PYTHON_ENV
    threads: 1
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
    threads: 1
    resources:
        mem_mb=simulation_resource(1000, 80),
        runtime=simulation_resource(10, 2),
    params:
        settings=partial(simulation_settings, True),
    script:
        "../../scripts/simulate_power.py"


rule power_table:
    input:
        batches=power_batches,
    output:
        table="results/simulation/power.tsv",
    log:
        "logs/simulation/power_table.log",
    localrule: True
    conda:
        PYTHON_ENV
    script:
        "../../scripts/power_table.py"
