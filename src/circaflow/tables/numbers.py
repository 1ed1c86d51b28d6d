"""Numbers as spreadsheets in different countries write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from circaflow.errors import InputError

DecimalMark = Literal[".", ","]

MISSING = (
    "", "na", "nan", "n/a", "#n/a", "<na>", "null", "none", "-", "--", ".", "?", "missing",
    "undetermined", "undet.", "no ct", "no cq",
)  # fmt: skip
_SPACES = " \u00a0\u202f'\u2019"
_NUMBER = re.compile(rf"[-+\u2212]?([.,]?\d[\d.,{_SPACES}]*(e[-+]?\d+)?|inf)", re.IGNORECASE)
_GROUPED = {mark: rf"-?[1-9]\d{{0,2}}(\{mark}\d{{3}})+" for mark in ".,"}


def is_missing(text: str) -> bool:
    return text.casefold() in MISSING


def looks_numeric(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def number_texts(cells: pd.Series) -> pd.Series:
    """Write a column that was read as numbers as text again."""
    if cells.dtype.kind != "f":
        return cells
    return cells.map("{:.15g}".format).where(cells.notna(), "").astype(object)


def find_decimal_mark(cells: Iterable[str], separator: str) -> DecimalMark:
    """Decide between 1.5 and 1,5, and refuse numbers that could be read either way.

    >>> find_decimal_mark(["1,234", "0,5"], ";"), find_decimal_mark(["1,234.5"], ";")
    (',', '.')
    """
    could_be_thousands = ""
    whole_lengths = set()
    for cell in cells:
        marks = [character for character in cell if character in ".,"]
        if not marks:
            whole_lengths.add(len(cell) * cell.isdigit())
        elif not looks_numeric(cell):
            continue
        elif not re.fullmatch(_GROUPED[marks[-1]], cell):
            return "," if marks[-1] == "," else "."
        elif len(marks) > 1:
            return "." if marks[-1] == "," else ","
        else:
            could_be_thousands = cell
    mark: DecimalMark = "," if "," in could_be_thousands else "."
    # Beside short whole numbers, a mark with always three digits after it may group thousands.
    if could_be_thousands and 0 < max(whole_lengths, default=0) < 4 and mark + separator != ".,":
        raise InputError(
            f"{could_be_thousands!r} could be a decimal or a number of thousands. "
            "Save the numbers with a decimal point and no thousands separator."
        )
    return mark


class NumberReader:
    """Converts batch after batch of text. The first that has a decimal mark settles it."""

    def __init__(self, separator: str) -> None:
        self.separator = separator
        self.decimal_mark: DecimalMark | None = None

    def __call__(self, cells: pa.ChunkedArray) -> np.ndarray:
        if self.decimal_mark is None:
            with suppress(pa.ArrowInvalid):
                return cells.cast(pa.int64()).to_numpy().astype(float)
            is_marked = pc.match_substring_regex(cells, "[.,]")
            if pc.any(is_marked).as_py():
                parts = (cells.filter(mask)[:5_000] for mask in (pc.invert(is_marked), is_marked))
                evidence = [cell.strip() for part in parts for cell in part.to_pylist()]
                self.decimal_mark = find_decimal_mark(evidence, self.separator)
        return to_numbers(cells, self.decimal_mark or ".")


def to_numbers(cells: pa.ChunkedArray, decimal_mark: DecimalMark) -> np.ndarray:
    """Convert text to floats. Raises `pyarrow.ArrowInvalid` for a cell that is no number."""
    if decimal_mark == ".":
        try:
            return cells.cast(pa.float64()).to_numpy()
        except pa.ArrowInvalid:
            pass  # Cleaning costs several times the conversion, so clean files skip it.
    cells = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    cells = pc.if_else(pc.is_in(cells, pa.array(MISSING)), None, cells)
    grouping = "," if decimal_mark == "." else "."
    grouped = pc.match_substring_regex(
        cells, rf"^\D?\d{{1,3}}([{grouping}{_SPACES}]\d{{3}})+(\{decimal_mark}\d*)?$"
    )
    if pc.any(grouped).as_py():
        ungrouped = pc.replace_substring_regex(cells, f"[{grouping}{_SPACES}]", "")
        cells = pc.if_else(grouped, ungrouped, cells)
    cells = pc.replace_substring(pc.replace_substring(cells, decimal_mark, "."), "\u2212", "-")
    return cells.cast(pa.float64()).to_numpy()
