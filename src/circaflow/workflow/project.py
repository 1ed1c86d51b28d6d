"""The plan of a run: each study's settings, datasets and analyses."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

import circaflow
from circaflow.errors import InputError, listing
from circaflow.notes import collected_notes
from circaflow.rhythm.model import build_model
from circaflow.rhythm.settings import ModelSettings
from circaflow.simulation.demo import demo_samples
from circaflow.tables.layout import explained
from circaflow.workflow.config import (
    Settings,
    checked_config,
    load_schema,
    read_yaml,
    refuse_yaml_traps,
)
from circaflow.workflow.sheets import located, split_sheet, study_sheet

DEMO_SHEET = "resources/demo/samples.tsv"  # a rule writes it, so it may not be there yet
SOURCES = ("expression", "accession", "reads", "salmon", "arrays")
_WORK = ("studies", "simulation", "figures")
_NEED_CONDITION = ("differential", "dodr", "permutation")


class Project:
    """A checked config, and what the rules ask of it.

    Parameters
    ----------
    root
        The folder of the Snakefile.
    source_sheet
        Gives the path of a study's sheet where a checkpoint has to make it first.
    """

    def __init__(
        self, config: Mapping[str, Any], root: Path, source_sheet: Callable[[str], str]
    ) -> None:
        schema = load_schema(root / "workflow" / "schemas")
        # Snakemake would merge a `configfile:` with the user's, and so add the demo to their run.
        if not any(key in config for key in _WORK):
            config = read_yaml(root / "config" / "config.yaml") | dict(config)
        self.config = checked_config(config, schema)
        shared = {key: self.config[key] for key in ("preset", "seed")}
        self.studies: dict[str, Settings] = {
            name: shared | study for name, study in self.config["studies"].items()
        }
        self._source_sheet = source_sheet
        self._sheets: dict[str, pd.DataFrame] = {}

    def settings(self, dataset: str) -> Settings:
        """All settings of a study, or of the study that a dataset is part of."""
        return self.studies[dataset.partition("/")[0]]

    def pick(self, *keys: str) -> Callable[[Any], Settings]:
        """A rule parameter with just these settings, so that no other one reruns the rule."""

        def picked(wildcards: Any) -> Settings:
            settings = self.settings(wildcards.get("dataset") or wildcards.get("study"))
            return {key: settings.get(key) for key in keys} | {"version": circaflow.__version__}

        return picked

    def sheet(self, study: str) -> pd.DataFrame:
        """The study's selected samples, tidied."""
        if study not in self._sheets:
            settings = self.studies[study]
            if settings.get("samples") == DEMO_SHEET:
                return demo_samples()
            source = None if "expression" in settings else str(self._source_sheet(study))
            # The job that prepares the study makes the same notes, and keeps them.
            with collected_notes(silent=True):
                self._sheets[study] = study_sheet(settings, source)
        return self._sheets[study]

    def datasets(self, study: str) -> dict[str, pd.DataFrame]:
        """The sheet of each dataset: the study itself, or ``study/value`` after `split_by`."""
        parts = split_sheet(self.sheet(study), self.studies[study].get("split_by"))
        return {f"{study}/{part}".rstrip("/"): sheet for part, sheet in parts.items()}

    def analyses(self, dataset: str) -> list[str]:
        """What the config asks for, or else what the design allows."""
        settings = self.settings(dataset)
        if "analyses" in settings:
            return settings["analyses"]
        analyses = ["ordering"]
        if self.is_timed(dataset):
            analyses = ["rhythm", "differential"] if "condition" in settings else ["rhythm"]
        has_sets = settings.get("gene_sets") or settings.get("annotations")
        return [*analyses, "gene_sets"] if has_sets else analyses

    def name_pattern(self, with_parts: bool) -> str:
        """A wildcard constraint that matches the studies, or their datasets."""
        names = [
            re.escape(name) + (r"/[\w-]+" if with_parts and "split_by" in settings else "")
            for name, settings in self.studies.items()
        ]
        return "|".join(names) or "(?!)"

    def is_timed(self, dataset: str) -> bool:
        """Whether most samples have a recorded time."""
        sheet = self.datasets(dataset.partition("/")[0])[dataset]
        return bool(sheet["time"].notna().mean() > 0.5)

    def check(self, config_files: Iterable[Path] = ()) -> None:
        """Find, before any job starts, what is wrong with the config and the local sheets."""
        for path in config_files:
            refuse_yaml_traps(Path(path))
        if not self.studies and not any(key in self.config for key in _WORK[1:]):
            raise InputError("The config has no study. Indent one, by name, under `studies:`.")
        for name, settings in self.studies.items():
            with located(f"study {name!r}"):
                _check_source(settings)
                if "expression" in settings:
                    for dataset in self.datasets(name):
                        self.check_design(dataset)

    def check_design(self, dataset: str) -> None:
        """Refuse a design that cannot answer the questions that are asked of it."""
        settings, analyses = self.settings(dataset), self.analyses(dataset)
        comparisons = [name for name in analyses if name in _NEED_CONDITION]
        if comparisons and "condition" not in settings:
            raise InputError(
                f"the analysis {listing(comparisons)} compares conditions. "
                "Set `condition` to the sheet's column that holds them."
            )
        if "ordering" in analyses and not self.is_timed(dataset):
            return
        if set(analyses) - {"ordering"}:
            sheet = self.datasets(dataset.partition("/")[0])[dataset]
            place = settings.get("samples"), dataset if "/" in dataset else None
            with located(*place), collected_notes(silent=True):
                build_model(sheet, ModelSettings.from_config(settings))


def _check_source(settings: Settings) -> None:
    sources = [key for key in SOURCES if key in settings]
    if len(sources) != 1:
        raise InputError(
            f"give exactly one of {listing(SOURCES)}"
            + (f", not {listing(sources)}." if sources else ".")
        )
    if "expression" in settings and "scale" not in settings:
        raise InputError("add `scale`, to say what the values are: log2, linear, tpm or counts.")
    if settings["voom"] and settings.get("scale", "counts") != "counts":
        raise InputError("`voom` needs read counts. Remove it, or give counts as `expression`.")
    for key in filter(settings.__contains__, ("expression", "samples", "genes")):
        if not settings[key].startswith("resources/"):  # rules make these
            with explained(settings[key]):
                Path(settings[key]).stat()
