"""Functions for the rules that compare methods and simulate."""

import circaflow
from circaflow import InputError
from circaflow.evaluation.plan import batch_names, check_comparison
from circaflow.rhythm.settings import ModelSettings, as_list
from circaflow.workflow.sheets import located

PERMUTATIONS_PER_JOB = 13
DATA_SETS_PER_JOB = 4


def comparison_results(analysis, tables, dataset):
    study = dataset.partition("/")[0]
    with located(f"study {dataset!r}"):
        if not project.is_timed(dataset):
            raise InputError(
                f"the analysis {analysis!r} needs recorded times. On inferred phases, use "
                "`differential`, which allows for how they were inferred."
            )
        settings = ModelSettings.from_config(project.settings(dataset))
        check_comparison(project.datasets(study)[dataset], settings, analysis == "permutation")
    return [f"results/{dataset}/{table}.tsv" for table in tables] + [
        "results/method_comparison.tsv"
    ]


def tables_across_studies(table, analyses, wildcards):
    return [
        f"results/{dataset}/{table}.tsv"
        for study, settings in project.studies.items()
        if analyses & set(settings.get("analyses", ()))
        for dataset in project.datasets(study)
    ]


def permutation_batches(wildcards):
    count = project.settings(wildcards.dataset)["permutations"]
    names = batch_names(count, PERMUTATIONS_PER_JOB)
    return [f"work/{wildcards.dataset}/permutations/{name}.npz" for name in names]


def simulation_section():
    if "simulation" not in project.config:
        raise SystemExit("Error: the config has no `simulation`. Use config/simulation.yaml.")
    return project.config["simulation"]


def simulation_batches(wildcards):
    names = batch_names(simulation_section()["data_sets"], DATA_SETS_PER_JOB)
    return [f"work/simulation/data_sets/{name}.npz" for name in names]


def power_batches(wildcards):
    counts = dict.fromkeys(simulation_section()["power"]["time_points"])
    return [f"work/simulation/power/{count}.npz" for count in counts]


def simulation_settings(for_power, wildcards):
    """What one job uses, so that more data sets or designs leave the finished ones alone."""
    settings = simulation_section() | {"seed": project.config["seed"]}
    unused = {"power", "data_sets"}
    if for_power:
        settings, unused = settings | settings["power"], unused | {"presets", "time_points"}
    used = {key: value for key, value in settings.items() if key not in unused}
    return used | {"version": circaflow.__version__}


def simulation_resource(base, per_million_values):
    """A resource that follows the size of the largest simulated matrix, and doubles on retry."""

    def resource(wildcards, attempt):
        settings = simulation_settings("time_points" in wildcards.keys(), wildcards)
        time_points = int(wildcards.get("time_points") or settings["time_points"])
        replicates = max(as_list(settings["replicates"]))
        millions = 2 * settings["genes"] * time_points * replicates / 1e6
        return round((base + per_million_values * millions) * 2 ** (attempt - 1))

    return resource
