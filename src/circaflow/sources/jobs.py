"""What the workflow's rules ask about sources while the job graph is built."""

import re
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from circaflow.annotation import species_name
from circaflow.errors import InputError
from circaflow.sources.catalogue import Plan, Sample, load_catalogue
from circaflow.sources.files import safe_name
from circaflow.sources.routes import plan_study
from circaflow.sources.unit_sheets import quant_file

Settings = Mapping[str, Any]

LOCAL_SOURCES = ("reads", "salmon", "arrays")
CATALOGUE = "work/{study}/catalogue.json"
READS = "work/{study}/reads/{sample}"
QUANTIFIED = "work/{study}/salmon/{sample}"
ENSEMBL_FASTA = "resources/transcriptomes/{species}-{release}/cdna.fa.gz"
INDEX = "resources/transcriptomes/{reference}/salmon_index"
_SHEETS = ("source_samples.tsv", "samples.tsv")
_NOT_LOCAL = {"cdf": r"https?://.*", "platform_table": r"GPL[0-9]+"}


class SourceJobs:
    """The plans of a project's studies. Each is made once: the rules ask for every sample.

    Parameters
    ----------
    studies
        Each study's settings.
    sheet
        Gives a study's selected samples, once the checkpoint that lists them has run.
    """

    def __init__(
        self, studies: Mapping[str, Settings], sheet: Callable[[str], pd.DataFrame]
    ) -> None:
        self._studies = studies
        self._sheet = sheet
        self._plans: dict[str, Plan] = {}
        self._samples: dict[str, dict[str, Sample]] = {}

    def check(self, study: str) -> None:
        """Refuse, before any job starts, local files that do not exist or that a job replaces."""
        for key, path in self.local_files(study, *LOCAL_SOURCES, "samples").items():
            if Path(path).resolve() in (Path("results", study, n).resolve() for n in _SHEETS):
                raise InputError(
                    f"`{key}`: the workflow writes {path}, and your edits would be lost. "
                    "Move it out of results/, and name it there."
                )
        keys = (*LOCAL_SOURCES, "transcriptome", "transcript_genes", "cdf", "platform_table")
        for key, path in self.local_files(study, *keys).items():
            if not Path(path).exists():
                raise InputError(
                    f"`{key}`: there is no {path}. Paths are relative to the working directory."
                )

    def local_files(self, study: str, *keys: str) -> dict[str, str]:
        """Return those of these settings that name a local file."""
        given = {key: self._studies[study].get(key) for key in keys}
        return {
            key: path
            for key, path in given.items()
            if path and not re.fullmatch(_NOT_LOCAL.get(key, ""), path)
        }

    def plan(self, study: str) -> Plan:
        """Return the selected samples, and the route that they take."""
        if study not in self._plans:
            sheet = self._sheet(study)
            catalogue = load_catalogue(CATALOGUE.format(study=study))
            self._plans[study] = plan_study(catalogue, sheet, self._studies[study])
        return self._plans[study]

    def plan_fields(self, wildcards: Any) -> dict[str, Any]:
        """Return the plan in plain types, whose changes Snakemake can see."""
        return asdict(self.plan(wildcards.study))

    def sample(self, wildcards: Any) -> Sample:
        """Return a job's sample. It needs no selection, so a change of that reruns nothing."""
        study = wildcards.study
        if study not in self._samples:
            samples = load_catalogue(CATALOGUE.format(study=study)).samples
            self._samples[study] = {safe_name(name): sample for name, sample in samples.items()}
        return self._samples[study][wildcards.sample]

    def sample_fields(self, wildcards: Any) -> dict[str, Any]:
        """Return a job's sample in plain types."""
        return asdict(self.sample(wildcards))

    def downloaded_samples(self, wildcards: Any) -> int:
        """Return 1 if a job's reads come from an archive, and 0 if they are the user's own."""
        return int("accession" in self._studies[wildcards.study])

    def salmon_inputs(self, wildcards: Any) -> dict[str, Any]:
        """Return a sample's index, and its local `reads` or the folder of its `downloads`."""
        files = {"salmon_index": self.index(wildcards)}
        if self.downloaded_samples(wildcards):
            return files | {
                "downloads": READS.format(study=wildcards.study, sample=wildcards.sample)
            }
        return files | {"reads": [file.location for file in self.sample(wildcards).files]}

    def index(self, wildcards: Any) -> str:
        """Return a sample's salmon index, which all studies of one transcriptome share."""
        settings = self._studies[wildcards.study]
        if "transcriptome" in settings:
            return INDEX.format(reference=_local_reference(settings["transcriptome"]))
        species = species_name(settings.get("species") or self.sample(wildcards).organism)
        return INDEX.format(reference=f"{species}-{settings['ensembl_release']}")

    def indexed_fasta(self, wildcards: Any) -> str:
        """Return the FASTA file behind an index's name."""
        for settings in self._studies.values():
            path = settings.get("transcriptome")
            if path and _local_reference(path) == wildcards.reference:
                return path
        species, _, release = wildcards.reference.rpartition("-")
        return ENSEMBL_FASTA.format(species=species, release=release)

    def salmon_folders(self, wildcards: Any) -> dict[str, str]:
        """Return each selected sample's salmon folder: the user's own, or one to be made."""
        plan = self.plan(wildcards.study)
        if plan.route == "salmon":
            return {name: sample.files[0].location for name, sample in plan.samples.items()}
        names = plan.samples if plan.route == "reads" else ()
        return {n: QUANTIFIED.format(study=wildcards.study, sample=safe_name(n)) for n in names}

    def salmon_outputs(self, wildcards: Any) -> list[str]:
        """Return what must exist before samples can be compared."""
        folders = self.salmon_folders(wildcards).values()
        if self.plan(wildcards.study).route == "salmon":
            return [str(quant_file(folder)) for folder in folders]
        return list(folders)

    def array_files(self, wildcards: Any) -> dict[str, Any]:
        """Return the local files that a study of arrays or processed values reads."""
        plan = self.plan(wildcards.study)
        files: dict[str, Any] = self.local_files(wildcards.study, "cdf", "platform_table")
        if not plan.accession:
            files["arrays"] = [sample.files[0].location for sample in plan.samples.values()]
        return files

    def measurement_inputs(self, wildcards: Any) -> dict[str, Any]:
        """Return the files from which a study's measurements are made, by its route."""
        study = wildcards.study
        plan, settings = self.plan(study), self._studies[study]
        if plan.route not in ("reads", "salmon"):
            return self.array_files(wildcards) | {"fetched": f"work/{study}/inputs.fetched"}
        files = {"samples": self.salmon_outputs(wildcards), "rates": f"results/{study}/mapping.tsv"}
        if "transcript_genes" in settings:
            return files | {"transcript_genes": settings["transcript_genes"]}
        ensembl = ENSEMBL_FASTA.format(species=plan.species, release=settings["ensembl_release"])
        return files | {"transcriptome": settings.get("transcriptome", ensembl)}


def _local_reference(path: str) -> str:
    return safe_name(f"local/{Path(path)}")
