"""Functions for the rules that draw the papers' figures."""

import circaflow
from circaflow.figures.catalogue import FIGURES, SIMULATED
from circaflow.workflow.figure_plan import FigurePlan

figure_plan = FigurePlan(project, lambda dataset: rhythm_results(dataset, "rhythm"))
with plain_errors():
    figure_plan.check()


def figure_files(names):
    return expand("results/figures/{figure}.pdf", figure=names)


def figure_inputs(wildcards):
    with plain_errors():
        files = figure_plan.files(wildcards.figure)
    return [path for paths in files.values() for path in paths.values()]


def all_figures(wildcards):
    if not figure_plan.names():
        raise SystemExit("Error: the config asks for no `figures`. See config/papers.yaml.")
    return figure_files(figure_plan.names())


def error_rate_settings(wildcards):
    return {
        "runs": figure_plan.section["error_rate_runs"],
        "genes": simulation_section()["genes"],
        "seed": project.config["seed"],
    }
