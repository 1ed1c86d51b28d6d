"""Functions for the rules that test gene sets."""

import re
from pathlib import Path

from circaflow import InputError
from circaflow.rhythm.settings import as_list
from circaflow.tables.layout import explained
from circaflow.workflow.sheets import located


def gmt_files(settings, key):
    """A study's collections by name. One that has none is called after its file."""
    given = settings.get(key)
    if isinstance(given, dict):
        return {str(name): path for name, path in given.items()}
    paths = list(dict.fromkeys(as_list(given)))
    names = [re.sub(r"(\.gmt)?(\.gz)?$", "", Path(path).name, count=1) for path in paths]
    return dict(zip(names if len(set(names)) == len(paths) else paths, paths))


def gmt_collections(key, wildcards):
    """A parameter, since Snakemake does not notice when inputs only change places."""
    return gmt_files(project.settings(wildcards.dataset), key)


def gmt_inputs(key, wildcards):
    return list(gmt_collections(key, wildcards).values())


def inferred_phases(wildcards):
    return inferred_times(wildcards).get("phases", [])


def gene_set_results(dataset):
    settings = project.settings(dataset)
    tested, annotating = gmt_files(settings, "gene_sets"), gmt_files(settings, "annotations")
    with located(f"study {dataset!r}"):
        if not tested and not annotating:
            raise InputError(
                "the analysis 'gene_sets' needs GMT files. Name them in `gene_sets`, "
                "such as resources/gene_sets/reactome.mouse.gmt, or in `annotations`."
            )
        for path in (*tested.values(), *annotating.values()):
            if not path.startswith("resources/"):  # rules make these
                with explained(path):
                    Path(path).stat()
    wanted = {
        "phase_sets": tested,
        "gene_sets": tested and "condition" in settings,
        "annotated_genes": annotating,
    }
    # A cohort that could not be ordered has no rhythm tables, and so gets none of these.
    return rhythm_results(dataset, *filter(wanted.get, wanted))
