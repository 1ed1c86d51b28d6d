"""Which figures a config asks for, the files that each reads, and the settings that it is told."""

from typing import Any

import circaflow
from circaflow.errors import InputError, located, suggestion
from circaflow.papers.catalogue import FIGURES, PAPER_DATA, SIMULATED
from circaflow.papers.results import file_called
from circaflow.results import File
from circaflow.settings import Config
from circaflow.sources.settings import SOURCES
from circaflow.study.settings import ModelSettings
from circaflow.workflow.plan import Project

_UNTIMED = ("two_sites", "phase_sets", "tumours", "output_gene")
_EITHER = ("phase_distribution",)
_NEEDED_KEY = {
    **dict.fromkeys(("two_conditions", "method_comparison", "continuous", "tumours"), "condition"),
    "repeated_measures": "subject",
    "phase_sets": "gene_sets",
}


class FigurePlan:
    """The `figures` section of a checked config."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.section: Config = project.config["figures"]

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
                elif bool(studies[study]["split_by"]) != ("/" in dataset):
                    problem = "name `study/value` if the study has `split_by`, and else `study`."
                elif role in _NEEDED_KEY and not studies[study][_NEEDED_KEY[role]]:
                    problem = f"the study {study!r} needs a `{_NEEDED_KEY[role]}`."
                elif studies[study]["period"] != 24:
                    problem = f"the papers' figures are of a 24 h day, which {study!r} is not."
                if problem:
                    raise InputError(f"`figures: {role}`: {problem}")
        sites = self.section.get("two_sites")
        if (
            sites
            and studies[sites[0].partition("/")[0]]["ordering"].get("compare_with") != sites[1]
        ):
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
            return ["simulation"] if "simulation" in self.project.config else []
        return list(self.section.get(role, ()))

    def targets(self, only_simulated: bool = False) -> list[str]:
        simulated = [name for name, entry in FIGURES.items() if entry.role in SIMULATED]
        return [
            f"results/figures/{name}.pdf"
            for name in (simulated if only_simulated else self.names())
        ]

    def requested(self, wildcards: Any) -> list[str]:
        if not self.names():
            raise InputError("the config asks for no `figures`. See config/papers.yaml.")
        return self.targets()

    def inputs(self, wildcards: Any) -> list[str]:
        return [file.path for file in self.files(wildcards.figure)]

    def outputs(self, wildcards: Any) -> list[str]:
        return [f"results/figures/{wildcards.figure}.{kind}" for kind in ("pdf", "png", "tsv")]

    def _reads(self, name: str) -> list[File[Any]]:
        """What a figure reads, were every ordering to succeed."""
        datasets = self.datasets(name)
        files = [
            file_called(read).of(dataset)
            for dataset in datasets
            for read in FIGURES[name].reads.split()
            if read != "peak_agreement" or dataset == datasets[0]
        ]
        if datasets and name == "ordering_accuracy":
            atlases = [atlas for atlas in self.section.get("tissues", ()) if atlas not in datasets]
            files += [file_called("tissue_orderings").of(atlas) for atlas in atlases]
        return files

    def read_from(self, dataset: str) -> list[File[Any]]:
        return [file for name in FIGURES for file in self._reads(name) if file.dataset == dataset]

    def files(self, name: str) -> list[File[Any]]:
        role = FIGURES[name].role
        if not self.datasets(name):
            key = "simulation" if role in SIMULATED else f"figures: {role}"
            raise InputError(f"The figure {name} needs `{key}`, as in config/papers.yaml.")
        if role in SIMULATED:
            return self._reads(name)
        with located(f"`figures: {role}`"):
            for dataset in self.datasets(name):
                self._check_design(role, dataset)
        return list(filter(self.project.is_available, self._reads(name)))

    def _check_design(self, role: str, dataset: str) -> None:
        data = self.project.dataset(dataset)
        if role not in _EITHER and data.is_timed == (role in _UNTIMED):
            needed = "without" if role in _UNTIMED else "with"
            raise InputError(f"it needs a study {needed} recorded times, unlike {dataset!r}.")
        is_continuous = role == "continuous"
        if _NEEDED_KEY.get(role) == "condition" and data.design.is_continuous != is_continuous:
            needed = "that is continuous" if is_continuous else "of groups"
            raise InputError(f"it needs a `condition` {needed}, unlike {dataset!r}.")

    def settings(self, name: str) -> dict[str, Any]:
        """All that `render` is told: for each dataset, its files, its name and its settings."""
        role, files = FIGURES[name].role, self.files(name)
        datasets = [
            {"name": dataset, "paths": [file.path for file in files if file.dataset == dataset]}
            | (self._simulated(role) if role in SIMULATED else self._measured(dataset))
            for dataset in dict.fromkeys(str(file.dataset) for file in files)
        ]
        return {"datasets": datasets, "dpi": self.section["dpi"], "version": circaflow.__version__}

    def _measured(self, dataset: str) -> dict[str, Any]:
        data, (study, _, part) = self.project.dataset(dataset), dataset.partition("/")
        keys = *ModelSettings.properties(), "cutoffs", "dark_phase", "ordering"
        label = self.section["descriptions"].get(study, study)
        return {
            "label": f"{label}, {part}" if part else label,
            # Taken from the study itself, so that no description can hide a change of data.
            "origin": next(data.config[key] for key in SOURCES if data.config[key]),
            "settings": {key: data.config[key] for key in keys},
            "is_timed": data.is_timed,
        }

    def _simulated(self, role: str) -> dict[str, Any]:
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
