"""From any source to one validated study. Every analysis starts from it."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from circaflow.analyses.declaration import step
from circaflow.errors import located
from circaflow.files import checksum
from circaflow.notes import collected_notes
from circaflow.results import Dataset, table
from circaflow.results.files import STUDY
from circaflow.sources.settings import MEASUREMENTS, SOURCE_SHEET, SourceSettings
from circaflow.study import Study, build_study, load_measurements, read_measurements
from circaflow.study.datasets import split_sheet, study_sheet
from circaflow.study.expression_file import with_symbols
from circaflow.study.settings import ScalingSettings


def _source_files(data: Dataset) -> dict[str, str]:
    """The user's own files, and what a source made in place of a matrix."""
    settings, study = data.settings(SourceSettings), data.name.partition("/")[0]
    files = {
        key: path for key, path in settings.files() if key in ("expression", "samples", "genes")
    }
    if settings.expression is None:
        files["source_sheet"] = SOURCE_SHEET.format(study=study)
        files["measurements"] = MEASUREMENTS.format(study=study)
    return files


@step(
    STUDY,
    table("samples", "sample"),
    reads=lambda data: _source_files(data).values(),
    settings=[SourceSettings, ScalingSettings],
)
def prepare_study(data: Dataset) -> tuple[Study, pd.DataFrame]:
    settings, files = data.settings(SourceSettings), _source_files(data)
    with collected_notes() as notes:
        sheet = study_sheet(settings, files.get("source_sheet"))
        if settings.expression is None:
            measured = load_measurements(files.pop("measurements"))
        else:
            measured = read_measurements(
                settings.expression,
                str(settings.scale),
                list(sheet.index),
                settings.duplicate_genes,
                settings.layer,
                settings.reference_genes,
            )
        if settings.genes is not None:
            measured = with_symbols(measured, settings.genes)
        part = split_sheet(sheet, settings.split_by)[data.name.partition("/")[2]]
        with located(settings.expression):
            study = build_study(measured, part, data.settings(ScalingSettings))
    record = study.record.copy()
    record["sha256"] = {path: checksum(Path(path)) for path in files.values()}
    record["notes"] = notes
    return replace(study, record=record), study.samples
