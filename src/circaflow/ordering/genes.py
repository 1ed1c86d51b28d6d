"""Names that have moved to `circaflow.annotation` and `circaflow.ordering.atlas`."""

from circaflow.annotation import CORE_CLOCK, PAR_BZIP, PAR_BZIP_PEAK, Symbols, best_rows, main_names
from circaflow.ordering.atlas import DATA, catalogue

__all__ = [
    "CORE_CLOCK",
    "DATA",
    "PAR_BZIP",
    "PAR_BZIP_PEAK",
    "Symbols",
    "best_rows",
    "catalogue",
    "main_names",
]
