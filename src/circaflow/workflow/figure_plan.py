"""Which figures a config asks for, the files that each reads, and the settings that it is told."""

from collections.abc import Callable
from typing import Any

import circaflow
from circaflow.errors import InputError, suggestion
from circaflow.figures.catalogue import FIGURES, PAPER_DATA, SIMULATED
from circaflow.rhythm.conditions import read_conditions
from circaflow.rhythm.settings import MODEL_SETTINGS, ModelSettings
from circaflow.workflow.config import Settings
from circaflow.workflow.project import SOURCES, Project

_PATHS = {
    "study": "work/{}/study.npz",
    "fit": "work/{}/rhythm_fit.npz",
    "ordering": "results/{}/ordering.json",
}
_BUILT_ON_PHASES = ("rhythm", "differential_rhythm", "phase_sets", "peak_agreement")
_UNTIMED = ("two_sites", "phase_sets", "tumours", "output_gene")
_EITHER = ("phase_distribution",)
_NEEDED_KEY = {
    **dict.fromkeys(("two_conditions", "method_comparison", "continuous", "tumours"), "condition"),
    "repeated_measures": "subject",
    "phase_sets": "gene_sets",
}


class FigurePlan:
    """The `figures` section of a checked config.

    Parameters
    ----------
    has_gene_tables
        Whether a dataset gets gene tables, which an untimed one does only if it can be ordered.
    """

    def __init__(self, project: Project, has_gene_tables: Callable[[str], object]) -> None:
        self.project, self.has_gene_tables = project, has_gene_tables
        self.section: Settings = project.config["figures"]

    def check(self) -> None:
        """Refuse, before any job starts, a study that is unknown or lacks what its role needs."""
        studies = self.project.studies
        for role in (*PAPER_DATA, "accuracy", "descriptions"):
            for dataset in self.section.get(role, ()):
                study, problem = dataset.partition("/")[0], ""
                if study not in studies:
                    problem = f"there is no study {study!r}. {suggestion(study, studies)}"
                elif role == "descriptions":
                    continue
                elif ("split_by" in studies[study]) != ("/" in dataset):
                    problem = "name `study/value` if the study has `split_by`, and else `study`."
                elif role in _NEEDED_KEY and _NEEDED_KEY[role] not in studies[study]:
                    problem = f"the study {study!r} needs a `{_NEEDED_KEY[role]}`."
                elif studies[study]["period"] != 24:
                    problem = f"the papers' figures are of a 24 h day, which {study!r} is not."
                if problem:
                    raise InputError(f"`figures: {role}`: {problem}")
        sites = self.section.get("two_sites")
        if sites and self.project.settings(sites[0])["ordering"].get("compare_with") != sites[1]:
            raise InputError(
                f"`figures: two_sites`: give {sites[0]!r} the setting "
                f"`ordering: {{compare_with: {sites[1]}}}`."
            )

    def names(self) -> list[str]:
        """The figures whose role the config fills."""
        return [name for name in FIGURES if self.datasets(name)]

    def datasets(self, name: str) -> list[str]:
        role = FIGURES[name].role
        if role in SIMULATED:
            return ["simulation"] * ("simulation" in self.project.config)
        return list(self.section.get(role, ()))

    def files(self, name: str) -> dict[str, dict[str, str]]:
        """For each dataset of a figure, the paths of what it reads."""
        entry, datasets = FIGURES[name], self.datasets(name)
        if not datasets:
            key = "simulation" if entry.role in SIMULATED else f"figures: {entry.role}"
            raise InputError(f"The figure {name} needs `{key}`, as in config/papers.yaml.")
        files = {}
        for dataset in datasets:
            reads = entry.reads.split()
            if entry.role not in SIMULATED:
                self._check_design(entry.role, dataset)
            if entry.role in _UNTIMED:
                together = datasets if entry.layout == "together" else [dataset]
                if not all(map(self.has_gene_tables, together)):
                    reads = [read for read in reads if read not in _BUILT_ON_PHASES]
            files[dataset] = {
                read: _PATHS.get(read, f"results/{{}}/{read}.tsv").format(dataset)
                for read in reads
                if read != "peak_agreement" or dataset == datasets[0]
            }
        if name == "ordering_accuracy":
            for atlas in self.section.get("tissues", ()):
                path = f"results/{atlas}/tissue_orderings.tsv"
                files.setdefault(atlas, {"tissue_orderings": path})
        return files

    def _check_design(self, role: str, dataset: str) -> None:
        project, place = self.project, f"`figures: {role}`"
        sheets = project.datasets(dataset.partition("/")[0])
        if dataset not in sheets:
            raise InputError(f"{place}: there is no {dataset!r}. {suggestion(dataset, sheets)}")
        if role not in _EITHER and project.is_timed(dataset) == (role in _UNTIMED):
            needed = "without" if role in _UNTIMED else "with"
            raise InputError(f"{place} needs a study {needed} recorded times, unlike {dataset!r}.")
        if _NEEDED_KEY.get(role) == "condition":
            settings = ModelSettings.from_config(project.settings(dataset))
            is_continuous = read_conditions(sheets[dataset], settings).codes is None
            if is_continuous != (role == "continuous"):
                needed = "that is continuous" if role == "continuous" else "of groups"
                raise InputError(f"{place} needs a `condition` {needed}, unlike {dataset!r}.")

    def settings(self, name: str) -> Settings:
        """All that `render` is told: for each dataset, its files, its name and its settings."""
        role = FIGURES[name].role
        datasets = [
            {"name": dataset, "files": files}
            | (self._simulated(role) if role in SIMULATED else self._measured(dataset))
            for dataset, files in self.files(name).items()
        ]
        return {"datasets": datasets, "dpi": self.section["dpi"], "version": circaflow.__version__}

    def _measured(self, dataset: str) -> Settings:
        settings, (study, _, part) = self.project.settings(dataset), dataset.partition("/")
        label = self.section["descriptions"].get(study, study)
        return {
            "label": f"{label}, {part}" if part else label,
            # Taken from the study itself, so that no description can hide a change of data.
            "origin": next(settings[key] for key in SOURCES if key in settings),
            "settings": {
                key: settings.get(key)
                for key in (*MODEL_SETTINGS, "cutoffs", "dark_phase", "ordering")
            },
        }

    def _simulated(self, role: str) -> Settings:
        own: dict[str, Any] = self.project.config["simulation"] | {
            "seed": self.project.config["seed"]
        }
        if role == "error_rates":
            runs, design = self.section["error_rate_runs"], "6 times, mostly 2 replicates"
            size = f"{runs} runs a scenario"
        else:
            size = f"{own['data_sets']} data sets"
            design = f"{own['time_points']} times, {own['replicates']} replicates"
        origin = f"{size} of {own['genes']:,} genes; 2 conditions, {design}"
        return {"label": "Simulated", "origin": origin, "settings": own}
