"""Recognising the files of release 0.1.0, which kept no record of what it wrote."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

from circaflow.sources.settings import SourceSettings
from circaflow.workflow.ledger import RECORDS, Origin, content_of, record_of

VERSION = "0.1.0"
_GENE_TABLES = "rhythm|differential_(rhythm|expression)|dodr|lomb_scargle|annotated_genes"
_DRAWINGS = (
    r"sampling|samples|components|told_time|p_values|phases|clock_correlation|heatmap|peak_times"
    r"|changes_\d"
)
_PAPER_FIGURES = r"figures/((limorhyde|cyclops)_\w+|ordering_accuracy|error_rates)"
# The name of each file, and how its content begins.
_IN_A_DATASET = {
    rf"({_GENE_TABLES}|peak_agreement)\.tsv": b"gene\tsymbol\t",
    r"(agreement|permutation)\.tsv": b"contrast\tcutoff\t",
    r"permutation_counts\.tsv": b"contrast\tpermutation\t",
    r"gene_sets\.tsv": b"test\tcontrast\t",
    r"phase_sets\.tsv": b"condition\tcollection\t",
    r"samples\.tsv": b"sample\ttime",
    r"source_samples\.tsv": b"sample",
    r"mapping\.tsv": b"sample\treads\t",
    r"sample_quality\.tsv": b"sample\tstatus\t",
    r"phases\.tsv": b"sample\tphase\t",
    r"ordering_genes\.tsv": b"gene\tname\trole\t",
    r"ordering_null\.tsv": b"permutation",
    r"ordering_(accuracy|by_size)\.tsv": b"method\t",
    r"tissue_orderings\.tsv": b"tissue\tgenes\t",
    r"clock_prior\.tsv": b"gene\tcos\t",
    r"cycling_genes\.tsv\.gz": b"\x1f\x8b",
    r"(run|ordering|peak_agreement)\.json": b'{\n  "',
    r"report\.html": b"<!doctype html>",
    rf"figures/({_DRAWINGS})\.svg": b'<?xml version="1.0" encoding="utf-8" standalone="no"?>',
    r"figures/\.snakemake_timestamp": b"",
    r"(phase_model|study|rhythm_fit|dodr_fit|quality|measurements|permutations/[\d-]+)\.npz": b"PK",
}
_IN_A_PROJECT = {
    r"method_comparison\.tsv": b"cutoff\tcomparisons\t",
    r"simulation/(detection|null|false_discoveries)\.tsv": b"preset\tmethod\t",
    r"simulation/power\.tsv": b"question\t",
    r"simulation/error_rates\.tsv": b"scenario\t",
    rf"{_PAPER_FIGURES}\.pdf": b"%PDF",
    rf"{_PAPER_FIGURES}\.png": b"\x89PNG",
    rf"{_PAPER_FIGURES}\.tsv": b"",
}
_ON_REQUEST = re.compile("clock_prior|cycling_genes|ordering_by_size|tissue_|source_|mapping")


def released_origins(studies: Iterable[str], results: Iterable[Path]) -> dict[str, Origin]:
    """The origins of the release's files: these studies', and those of the whole project."""
    unrecorded = [path for path in results if not record_of(path).exists()]
    origins = {
        str(path): Origin(None, VERSION, sha256=content_of(path))
        for path in unrecorded
        if _is_known(path, "results/", _IN_A_PROJECT) and not (path.parent / RECORDS).exists()
    }
    for study in studies:
        own = [path for path in unrecorded if path.parts[1] == study]
        for pattern in ("*.npz", "*/*.npz", "*/*/*.npz"):
            own += [p for p in Path("work", study).glob(pattern) if not record_of(p).exists()]
        own = [path for path in own if _is_known(path, r"\w+/[^/]+/([\w-]+/)?", _IN_A_DATASET)]
        own = [path for path in own if not _is_in_users_folder(path)]
        runs = [json.loads(path.read_bytes()) for path in own if path.name == "run.json"]
        runs = [run for run in runs if run.get("versions", {}).get("circaflow") == VERSION]
        # A name and a header could be a user's too, so the release must have been at work here.
        catalogue = Path("work", study, "catalogue.json")
        was_listed = catalogue.exists() and not record_of(catalogue).exists()
        if runs or was_listed or any(path.parts[0] == "work" for path in own):
            origins |= {str(path): _origin(path, study, runs) for path in own}
    return origins


def _is_in_users_folder(path: Path) -> bool:
    """The release made folders within a study's only for the values of `split_by`."""
    if path.parts[0] == "work" or len(path.parts) < 4 or path.parts[2] == "figures":
        return False
    run = Path(*path.parts[:3], "run.json")
    if run.exists():
        return b'"split_by": "' not in run.read_bytes()
    return not Path("work", *path.parts[1:3]).exists()


def _is_known(path: Path, folder: str, beginnings: dict[str, bytes]) -> bool:
    for name, beginning in beginnings.items():
        if re.fullmatch(folder + name, path.as_posix()):
            with path.open("rb") as stream:
                return stream.read(len(beginning)) == beginning
    return False


def _origin(path: Path, study: str, runs: list[dict]) -> Origin:
    """What was made on request stays while its inputs do. All else is made again."""
    if not _ON_REQUEST.match(path.name):
        return Origin(study, VERSION, planned=[str(path)], sha256=content_of(path))
    origin = Origin(study, VERSION, sha256=content_of(path))
    for run in runs:
        settings = run["settings"]
        origin.settings[study] = {
            key: settings.get(key, rules.get("default"))
            for key, rules in SourceSettings.properties().items()
        }
        origin.inputs.update(run["sha256"])
    return origin
