"""Circadian transcriptomics: rhythmic genes, changed rhythms and the time of untimed samples."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from circaflow.errors import InputError

if TYPE_CHECKING:
    from circaflow.ordering import cyclops, order
    from circaflow.rhythm.dodr import dodr
    from circaflow.rhythm.limorhyde import limorhyde
    from circaflow.rhythm.rain import rain

__version__ = "0.1.0"
__all__ = ["InputError", "cyclops", "dodr", "limorhyde", "order", "rain"]

# Every workflow job imports this package, and should pay only for the analysis that it runs.
_HOMES = {
    "cyclops": "circaflow.ordering",
    "dodr": "circaflow.rhythm.dodr",
    "limorhyde": "circaflow.rhythm.limorhyde",
    "order": "circaflow.ordering",
    "rain": "circaflow.rhythm.rain",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'circaflow' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
