"""The figures of the LimoRhyde and CYCLOPS papers. docs/papers.md lists them."""

from circaflow import __version__
from circaflow.papers.catalogue import FIGURES


rule figures:
    """Draw every figure that the config gives data to."""
    input:
        plan.planned(plan.figures.requested),
    localrule: True


rule simulation_figures:
    """Draw the figures that need no data and no network."""
    input:
        plan.figures.targets(only_simulated=True),
    localrule: True


rule draw_figure:
    input:
        plan.planned(plan.figures.inputs, plan.figures.outputs),
    output:
        pdf="results/figures/{figure}.pdf",
        png="results/figures/{figure}.png",
        table="results/figures/{figure}.tsv",
    log:
        "logs/figures/{figure}.log",
    wildcard_constraints:
        figure="|".join(FIGURES),
    conda:
        PYTHON_ENV
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.02),
    params:
        settings=lambda wildcards, input: plan.figures.settings(wildcards.figure),
    script:
        "../../scripts/draw_figure.py"


use rule prepare_study as order_tissues with:
    input:
        plan.reads("order_tissues"),
    output:
        plan.writes("order_tissues"),
    log:
        "logs/{dataset}/order_tissues.log",
    resources:
        mem_mb=scaled(1000, 5),
        runtime=scaled(30, 0.5),
    params:
        **plan.params("order_tissues"),


rule simulate_error_rates:
    output:
        table="results/simulation/error_rates.tsv",
    log:
        "logs/simulation/error_rates.log",
    conda:
        PYTHON_ENV
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(60),
    params:
        settings=plan.planned(plan.simulations.error_rate_settings),
        version=__version__,
    script:
        "../../scripts/simulate_error_rates.py"
