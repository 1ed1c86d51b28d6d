"""From a study's settings to its catalogue and sample sheet, without fetching any raw data."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from circaflow.errors import InputError
from circaflow.sources.arrayexpress import fetch_experiment
from circaflow.sources.catalogue import Catalogue, Plan
from circaflow.sources.download import Client
from circaflow.sources.geo.series import fetch_series
from circaflow.sources.unit_sheets import read_units

_OWN_COLUMNS = ("sample", "runs", "download_bytes")
_ROUTES = {
    "reads": "reads, with salmon",
    "salmon": "salmon's output",
    "cel": "CEL files, with RMA",
    "series_matrix": "the series' processed values",
    "supplementary": "a supplementary matrix",
    "ncbi_counts": "NCBI's counts",
}


def list_samples(
    source: Mapping[str, Any], client: Client, cache: Path
) -> tuple[Catalogue, pd.DataFrame]:
    """Return the catalogue and sheet of a study's `accession`, `reads`, `arrays` or `salmon`."""
    ((kind, place),) = source.items()
    if kind != "accession":
        catalogue, fields = read_units(place, kind)
    elif re.fullmatch(r"GSE[0-9]+", accession := place.strip().upper()):
        catalogue, fields = fetch_series(client, accession, cache / "geo")
    elif re.fullmatch(r"E-[A-Z]{4}-[0-9]+", accession):
        catalogue, fields = fetch_experiment(client, accession, cache / "arrayexpress")
    else:
        raise InputError(
            f"`accession: {place}` is neither a GEO series, such as GSE73552, nor an ArrayExpress "
            "study, such as E-MTAB-3428."
        )
    return catalogue, _sample_sheet(catalogue, fields)


def _sample_sheet(catalogue: Catalogue, fields: dict[str, dict[str, str]]) -> pd.DataFrame:
    """Return a row of text for each sample: its fields, number of runs and download size."""
    sheet = pd.DataFrame([fields[name] for name in catalogue.samples], dtype=object).fillna("")
    sheet = sheet.loc[:, (sheet != "").any()]
    sheet = sheet.rename(columns=lambda c: f"{c}_field" if c.lower() in _OWN_COLUMNS else c)
    sheet.insert(0, "sample", list(catalogue.samples))
    if catalogue.accession:
        samples = catalogue.samples.values()
        sheet["runs"] = [str(len(sample.runs)) for sample in samples]
        sheet["download_bytes"] = [str(sample.size or "") for sample in samples]
    return sheet


def describe_sheet(sheet: pd.DataFrame) -> str:
    """Summarise a sheet for someone who is about to choose samples."""
    lines = [f"{len(sheet)} samples"]
    if "download_bytes" in sheet:
        lines[0] += f", {_describe_size(sum(int(size or 0) for size in sheet['download_bytes']))}"
        lines[0] += " of raw data"
    for column in sheet.columns.difference(_OWN_COLUMNS, sort=False):
        counts = sheet[column].value_counts(sort=False)
        shown = [
            f"{value[:40]!r}" + (f" ({count})" if count > 1 else "")
            for value, count in zip(counts.index[:6], counts, strict=False)
        ]
        more = f" and {len(counts) - 6} more" if len(counts) > 6 else ""
        lines.append(f"  {column}: {', '.join(shown)}{more}")
    return "\n".join(lines)


def describe_selection(plan: Plan) -> str:
    """Say which route the selected samples take, and how much raw data that downloads."""
    summary = f"Selected: {len(plan.samples)} samples, to be measured from {_ROUTES[plan.route]}."
    size = sum(sample.size for sample in plan.samples.values())
    if plan.accession and plan.route in ("reads", "cel"):
        summary += f" Download: {_describe_size(size) if size else 'size not listed'}."
    return summary


def _describe_size(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"
