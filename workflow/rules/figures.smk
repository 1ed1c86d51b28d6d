"""The figures of the LimoRhyde and CYCLOPS papers. docs/papers.md lists them."""


include: "figures_common.smk"


if "figures" in config:
    OTHER_RESULTS += figure_files(figure_plan.names())


rule figures:
    """Draw every figure that the config gives data to."""
    input:
        all_figures,
    localrule: True


rule simulation_figures:
    """Draw the figures that need no data and no network."""
    input:
        figure_files(name for name, entry in FIGURES.items() if entry.role in SIMULATED),
    localrule: True


rule draw_figure:
    input:
        figure_inputs,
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
    threads: 1
    resources:
        mem_mb=scaled(1000, 3),
        runtime=scaled(10, 0.02),
    params:
        settings=lambda wildcards, input: figure_plan.settings(wildcards.figure),
    script:
        "../../scripts/draw_figure.py"


rule order_tissues:
    input:
        study="work/{dataset}/study.npz",
    output:
        table="results/{dataset}/tissue_orderings.tsv",
    log:
        "logs/{dataset}/order_tissues.log",
    conda:
        PYTHON_ENV
    threads: 1
    resources:
        mem_mb=scaled(1000, 5),
        runtime=scaled(30, 0.5),
    params:
        settings=project.pick("ordering", "seed"),
    script:
        "../../scripts/order_tissues.py"


rule simulate_error_rates:
    output:
        table="results/simulation/error_rates.tsv",
    log:
        "logs/simulation/error_rates.log",
    conda:
        PYTHON_ENV
    threads: 1
    resources:
        mem_mb=scaled(2000),
        runtime=scaled(60),
    params:
        settings=error_rate_settings,
        version=circaflow.__version__,
    script:
        "../../scripts/simulate_error_rates.py"
