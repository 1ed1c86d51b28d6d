"""The papers that a methods paragraph cites."""

from collections import ChainMap
from collections.abc import Mapping
from pathlib import Path


class Citations:
    """Remembers what was cited, so that the list of references holds just that.

    >>> citations = Citations()
    >>> citations.cite("Patro et al. 2017")
    '(Patro et al. 2017)'
    >>> [reference[:15] for reference in citations.references()]
    ['Patro R, Duggal']
    """

    def __init__(self, *declared: Mapping[str, str]) -> None:
        """Know the references on sources, and those that the analyses have `declared`."""
        lines = Path(__file__).with_name("references.tsv").read_text("utf-8").splitlines()
        self._known = ChainMap(dict(line.split("\t") for line in lines), *map(dict, declared))
        self._cited: set[str] = set()

    def cite(self, key: str) -> str:
        self._cited.add(self._known[key])
        return f"({key})"

    def references(self) -> list[str]:
        return sorted(self._cited)
