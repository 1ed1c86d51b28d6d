"""Building one dataset's study from the files that its settings name."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from circaflow.notes import collected_notes
from circaflow.study import Study, build_study, load_measurements, read_measurements
from circaflow.study.expression_file import with_symbols
from circaflow.workflow.sheets import located, split_sheet, study_sheet


def checksum(path: str) -> str:
    with Path(path).open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def prepare_study(files: Mapping[str, str], settings: Mapping[str, Any], dataset: str) -> Study:
    """Build the study of `dataset`, which is a study's name or ``name/tissue``.

    `files` holds either `expression`, or a source's `measurements` and `source_samples`; and
    `samples` and `genes` where the user gave them.
    """
    settings = {**settings, **{key: files.get(key) for key in ("expression", "samples")}}
    with collected_notes() as notes:
        sheet = study_sheet(settings, files.get("source_samples"))
        if "expression" in files:
            measured = read_measurements(
                files["expression"],
                settings["scale"],
                list(sheet.index),
                settings["duplicate_genes"],
            )
        else:
            measured = load_measurements(files["measurements"])
        if "genes" in files:
            measured = with_symbols(measured, files["genes"])
        part = split_sheet(sheet, settings["split_by"])[dataset.partition("/")[2]]
        with located(files.get("expression")):
            study = build_study(measured, part)
    checksums = {path: checksum(path) for key, path in files.items() if key != "measurements"}
    return replace(study, record={**study.record, "sha256": checksums, "notes": notes})
