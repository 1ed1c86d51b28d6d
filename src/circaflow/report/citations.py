"""The papers that a methods paragraph cites."""

from pathlib import Path


class Citations:
    """Remembers what was cited, so that the list of references holds just that.

    >>> citations = Citations()
    >>> citations.cite("Smyth 2004")
    '(Smyth 2004)'
    >>> [reference[:15] for reference in citations.references()]
    ['Smyth GK (2004)']
    """

    def __init__(self) -> None:
        lines = Path(__file__).with_name("references.tsv").read_text("utf-8").splitlines()
        self._known = dict(line.split("\t") for line in lines)
        self._cited: set[str] = set()

    def cite(self, key: str) -> str:
        self._cited.add(self._known[key])
        return f"({key})"

    def references(self) -> list[str]:
        return sorted(self._cited)
