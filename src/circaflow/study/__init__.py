"""The validated study in which every source ends, and from which every analysis starts."""

from circaflow.lazy import on_first_use
from circaflow.study.expression_file import read_measurements
from circaflow.study.prepare import build_study
from circaflow.study.sheet import read_sheet, sheet_from_names, tidy_sheet
from circaflow.study.study import (
    Measurements,
    Study,
    load_measurements,
    load_study,
    save_measurements,
    save_study,
)

__all__ = [
    "Measurements",
    "Study",
    "build_study",
    "load_measurements",
    "load_study",
    "read_measurements",
    "read_sheet",
    "save_measurements",
    "save_study",
    "sheet_from_names",
    "tidy_sheet",
]
__getattr__ = on_first_use(__name__)
