"""Circadian transcriptomics: rhythmic genes, changed rhythms and the time of untimed samples."""

from typing import TYPE_CHECKING

from circaflow.errors import InputError
from circaflow.lazy import on_first_use

if TYPE_CHECKING:
    from circaflow.api import analyze
    from circaflow.ordering import cyclops, order
    from circaflow.rhythm.dodr import dodr
    from circaflow.rhythm.limorhyde import limorhyde
    from circaflow.rhythm.rain import rain

__version__ = "0.2.0"
__all__ = ["InputError", "analyze", "cyclops", "dodr", "limorhyde", "order", "rain"]

_HOMES = {
    "analyze": "circaflow.api",
    "cyclops": "circaflow.ordering",
    "dodr": "circaflow.rhythm.dodr",
    "limorhyde": "circaflow.rhythm.limorhyde",
    "order": "circaflow.ordering",
    "rain": "circaflow.rhythm.rain",
}
__getattr__ = on_first_use(__name__, _HOMES)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
