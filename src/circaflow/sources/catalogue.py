"""The files behind each sample of a source, and the plan for turning some into measurements.

Each sample's download job needs these, so this module imports nothing heavy.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from circaflow.errors import InputError
from circaflow.sources.files import safe_name

FORMAT_VERSION = 1

Assay = Literal["sequencing", "array", "salmon"]
Route = Literal[
    "reads", "salmon", "cel", "series_matrix", "supplementary", "sample_files", "ncbi_counts"
]
ROUTE_NAMES = {
    "reads": "reads, with salmon",
    "salmon": "salmon's output",
    "cel": "CEL files, with RMA",
    "series_matrix": "the series' processed values",
    "supplementary": "deposited matrices",
    "sample_files": "each sample's deposited file",
    "ncbi_counts": "NCBI's counts",
}


@dataclass
class DataFile:
    """A link from an archive's metadata, or a local path."""

    location: str
    size: int | None = None
    md5: str | None = None


@dataclass
class Sample:
    """One sample's data.

    `runs` holds one or two FASTQ files for each sequencing run, or else one CEL file or salmon
    folder. `problem` says why there are none; it matters only if the sample is selected.
    `library` is the kind that the record or the first reads show, as `libraries` names it.
    `deposits` are the processed files that its record names.
    """

    assay: Assay
    runs: list[list[DataFile]] = field(default_factory=list)
    problem: str = ""
    organism: str = ""
    platform: str = ""
    strategy: str = ""
    series_matrix: str = ""
    library: str = ""
    deposits: list[DataFile] = field(default_factory=list)

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "Sample":
        """Undo `dataclasses.asdict`."""
        runs = [[DataFile(**file) for file in run] for run in fields["runs"]]
        deposits = [DataFile(**file) for file in fields.get("deposits", [])]
        return cls(**{**fields, "runs": runs, "deposits": deposits})

    @property
    def files(self) -> list[DataFile]:
        """The files of all its runs."""
        return [file for run in self.runs for file in run]

    @property
    def size(self) -> int:
        """The size of its files in bytes, as far as it is known."""
        return sum(file.size or 0 for file in self.files)

    def downloaded_runs(self, folder: Path) -> list[list[Path]]:
        """Return where its FASTQ files go in `folder`, under plain names unique to their links."""
        return [[folder / safe_name(file.location) for file in run] for run in self.runs]


@dataclass
class Catalogue:
    """All samples of an accession or a local sheet, and links to the study's other files."""

    samples: dict[str, Sample]
    accession: str = ""
    supplementary: dict[str, str] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)
    """Of the supplementary files, in bytes and perhaps rounded."""


@dataclass
class Plan:
    """The selected samples, and the route from their files to measurements.

    `matrices` or `sample_files` are the deposited values. `aliases` holds, for each field of the
    sheet that tells the samples apart, the names under which they may appear in a matrix.
    """

    samples: dict[str, Sample]
    accession: str
    route: Route
    species: str = ""
    platform: str = ""
    matrices: list[DataFile] = field(default_factory=list)
    sample_files: dict[str, DataFile] = field(default_factory=dict)
    aliases: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "Plan":
        """Undo `dataclasses.asdict`."""
        files: dict[str, Any] = {
            "matrices": [DataFile(**file) for file in fields["matrices"]],
            "sample_files": {name: DataFile(**f) for name, f in fields["sample_files"].items()},
        }
        return cls(**_with_samples(fields) | files)

    @property
    def download_size(self) -> int:
        """The bytes that its route fetches for the samples, as far as they are known."""
        if self.route in ("reads", "cel"):
            return sum(sample.size for sample in self.samples.values())
        return sum(file.size or 0 for file in (*self.matrices, *self.sample_files.values()))


def save_catalogue(catalogue: Catalogue, path: str | Path) -> None:
    """Write a catalogue as versioned JSON."""
    from circaflow.tables import write_json

    write_json({"version": FORMAT_VERSION, **asdict(catalogue)}, path)


def load_catalogue(path: str | Path) -> Catalogue:
    """Read what `save_catalogue` wrote."""
    stored = json.loads(Path(path).read_bytes())
    if stored.pop("version", None) != FORMAT_VERSION:
        raise InputError(f"{path} is from another version of circaflow. Delete it and run again.")
    return Catalogue(**_with_samples(stored))


def _with_samples(fields: Mapping[str, Any]) -> dict[str, Any]:
    samples = {name: Sample.from_fields(sample) for name, sample in fields["samples"].items()}
    return {**fields, "samples": samples}
