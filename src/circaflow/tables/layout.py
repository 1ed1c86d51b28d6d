"""How a user's table is laid out: its separator, its header and its rows of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import islice
from pathlib import Path

import pyarrow as pa

from circaflow.errors import InputError
from circaflow.files import PathLike

Row = tuple[int, list[str]]  # the line number, and the cells

SEPARATORS = "\t;,| "
WORKBOOK_SUFFIXES = {".xlsx", ".xlsm", ".xls", ".ods"}
HEAD_ROWS = 200
HEAD_CHARACTERS = 1_000_000
HEAD_CELLS = 50_000
MAX_LINE_CHARACTERS = 20_000_000


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]
    header_line: int
    head: list[Row]  # the first rows under the header


def is_workbook(path: PathLike) -> bool:
    return Path(path).suffix.lower() in WORKBOOK_SUFFIXES


def column_key(name: object) -> str:
    """Reduce a column's name to what stays the same however it is typed."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


@contextmanager
def explained(path: PathLike) -> Iterator[None]:
    """Turn a failure to read `path` into a message."""
    try:
        yield
    except FileNotFoundError:
        raise InputError(
            f"{path}: there is no such file. Paths are relative to the working directory."
        ) from None
    except UnicodeDecodeError:
        raise InputError(
            f"{path} is not UTF-8 text. Save it as 'CSV UTF-8' or as .xlsx. "
            "A compressed file's name must end in .gz."
        ) from None
    except (OSError, csv.Error, pa.ArrowInvalid) as error:
        raise InputError(
            f"{path} cannot be read ({str(error)[:200]}). Copy or save it again."
        ) from None


def _lines(path: PathLike) -> Iterator[str]:
    with io.TextIOWrapper(pa.input_stream(str(path)), encoding="utf-8-sig", newline="") as text:
        while line := text.readline(MAX_LINE_CHARACTERS):
            if len(line) == MAX_LINE_CHARACTERS:
                raise InputError(f"{path} has a line of over {len(line):,} characters: no table.")
            yield line


def _workbook_rows(path: PathLike) -> Iterator[list[str]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with Path(path).open("rb") as stream:
            sheet = CalamineWorkbook.from_filelike(stream).get_sheet_by_index(
                0, load_merged_cells=False
            )
    except CalamineError as error:
        raise InputError(f"{path} is not a workbook ({error}). Save it again.") from None
    for row in sheet.to_python(skip_empty_area=False):
        yield list(map(_cell_text, row))


def _cell_text(cell: object) -> str:
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if type(cell) is date:  # among times, this is midnight
        return f"{cell} 00:00:00"
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def _find_separator(path: PathLike) -> str:
    """Take the first separator that most lines have."""
    lines: list[str] = []
    characters = 0
    for line in islice(filter(str.strip, _lines(path)), HEAD_ROWS):
        lines.append(line)
        characters += len(line)
        if characters > HEAD_CHARACTERS and len(lines) > 10:
            break
    lines = [line for line in lines if not line.startswith("#")] or lines
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in lines]
    counts = {mark: Counter(line.count(mark) for line in unquoted) for mark in SEPARATORS}
    common = [mark for mark in SEPARATORS if 2 * counts[mark][0] < len(lines)]
    if common[:2] == [";", ","]:  # either may be a decimal mark, or text within a cell
        return max(";,", key=lambda mark: max(counts[mark].values()))
    return common[0] if common else "\t"


def numbered_rows(path: PathLike, separator: str | None = None) -> Iterator[Row]:
    """Yield each row that holds anything, with its cells stripped."""
    with explained(path):
        if is_workbook(path):
            rows: Iterator[Row] = enumerate(_workbook_rows(path), start=1)
        else:
            separator = separator or _find_separator(path)
            reader = csv.reader(
                _lines(path), delimiter=separator, skipinitialspace=separator != "\t"
            )
            rows = ((reader.line_num, cells) for cells in reader)
        for line, cells in rows:
            stripped = [cell.strip() for cell in cells]
            if any(stripped):
                yield line, stripped


def read_rows(path: PathLike, separator: str | None = None) -> list[list[str]]:
    """Read a file whose rows may differ in length, such as a gene list or a GMT file."""
    return [cells for _, cells in numbered_rows(path, separator)]


def find_layout(path: PathLike, expected: Collection[str] = ()) -> Layout:
    """Find the header under any titles: the row with an `expected` name, or the first full one."""
    with explained(path):
        separator = "\t" if is_workbook(path) else _find_separator(path)
    rows: list[Row] = []
    cell_count = 0
    for row in islice(numbered_rows(path, separator), HEAD_ROWS):
        rows.append(row)
        cell_count += len(row[1])
        if cell_count > HEAD_CELLS and len(rows) > 10:
            break
    if not rows:
        raise InputError(f"{path} is empty. It needs a header row and rows under it.")
    width = Counter(len(cells) for _, cells in reversed(rows)).most_common(1)[0][0]
    filled = [sum(map(bool, cells)) for _, cells in rows]
    typical = sorted(filled)[len(filled) // 2]
    keys = {column_key(name) for name in expected}
    full = [index for index, count in enumerate(filled) if 2 * count > typical]
    named = [index for index in full if keys and keys & set(map(column_key, rows[index][1]))]
    position = (named or [index for index in full if len(rows[index][1]) >= width - 1] or full)[0]
    line, header = rows[position]
    head = rows[position + 1 :]
    if len(header) == width - 1 and any(cells[-1] for _, cells in head):
        header = ["", *header]  # R's write.table gives the row names no header
    elif len(header) < width:
        header = header + [""] * (width - len(header))
    return Layout(separator, header, line, head)
