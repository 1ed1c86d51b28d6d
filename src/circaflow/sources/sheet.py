"""From a study's settings to its catalogue and sample sheet, without fetching any raw data."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from circaflow.errors import InputError
from circaflow.sources.arrayexpress import fetch_experiment
from circaflow.sources.catalogue import Catalogue
from circaflow.sources.download import Client
from circaflow.sources.geo.series import fetch_series
from circaflow.sources.record_times import TIME_ORIGIN, find_times
from circaflow.sources.unit_sheets import read_units
from circaflow.tables.columns import column_key

_SERIES, _EXPERIMENT = r"GSE[0-9]+", r"E-[A-Z]{4}-[0-9]+"
_OWN_COLUMNS = ("sample", "runs", "download_bytes")


def is_accession(text: str) -> bool:
    return bool(re.fullmatch(f"{_SERIES}|{_EXPERIMENT}", text.strip().upper()))


def list_samples(
    source: Mapping[str, Any], client: Client, cache: Path
) -> tuple[Catalogue, pd.DataFrame]:
    """Return the catalogue and sheet of a study's `accession`, `reads`, `arrays` or `salmon`."""
    ((kind, place),) = source.items()
    if kind != "accession":
        catalogue, fields = read_units(place, kind)
    elif re.fullmatch(_SERIES, accession := place.strip().upper()):
        catalogue, fields = fetch_series(client, accession, cache / "geo")
    elif re.fullmatch(_EXPERIMENT, accession):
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
    sheet = sheet.loc[:, [title for title, cells in sheet.items() if cells.any()]]
    sheet = sheet.rename(columns=lambda c: f"{c}_field" if c.lower() in _OWN_COLUMNS else c)
    sheet.insert(0, "sample", list(catalogue.samples))
    if catalogue.accession:
        _add_times(sheet)
        samples = catalogue.samples.values()
        sheet["runs"] = [str(len(sample.runs)) for sample in samples]
        sheet["download_bytes"] = [str(sample.size or "") for sample in samples]
    return sheet


def _add_times(sheet: pd.DataFrame) -> None:
    """Gather the times in `time`. A field of that name which says more becomes `time_field`."""
    found = find_times(sheet.set_index("sample"))
    times = found.times.set_axis(sheet.index)
    if not times.any():
        return
    for name in [name for name in sheet.columns if column_key(name) == "time"]:
        own = sheet.pop(name)
        # Text that is no time stays in place, and stops a run that selects its sample.
        times = times.where(times != "", own)
        if ((own != "") & (own != times)).any():
            sheet[f"{name}_field"] = own
    sheet.insert(1, "time", times)
    sheet[TIME_ORIGIN] = found.fields.to_numpy()
