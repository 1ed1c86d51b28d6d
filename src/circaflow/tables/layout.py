"""How a user's table is laid out: its separator, its header and its rows of text."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from circaflow.errors import InputError
from circaflow.files import PathLike
from circaflow.tables.columns import column_key
from circaflow.tables.text import explained, find_encoding, lines
from circaflow.tables.workbook import is_workbook, workbook_cells

Row = tuple[int, list[str]]  # the line number, and the cells

SEPARATORS = "\t;,| "
HEAD_ROWS = 200
HEAD_CHARACTERS = 1_000_000
HEAD_CELLS = 50_000


@dataclass(frozen=True)
class Grid:
    """A file's rows. A workbook's `cells` are at hand, while text is read when it is needed."""

    path: PathLike
    separator: str = "\t"
    encoding: str = "utf-8"
    cells: list[list[str]] | None = None

    def rows(self) -> Iterator[Row]:
        """Yield each row that holds anything, with its cells stripped."""
        with explained(self.path):
            for line, cells in self._all_rows():
                stripped = [cell.strip() for cell in cells]
                if any(stripped):
                    yield line, stripped

    def _all_rows(self) -> Iterable[Row]:
        if self.cells is not None:
            return enumerate(self.cells, start=1)
        text = lines(self.path, self.encoding)
        reader = csv.reader(text, delimiter=self.separator, skipinitialspace=self.separator != "\t")
        return ((reader.line_num, cells) for cells in reader)


@dataclass(frozen=True)
class Layout:
    grid: Grid
    header: list[str]
    header_line: int
    head: list[Row]  # the first rows under the header
    above: list[Row]


def _open_grid(
    path: PathLike,
    separator: str | None = None,
    expected: Collection[str] = (),
    sheet: str | None = None,
) -> Grid:
    with explained(path):
        if is_workbook(path):
            return Grid(path, cells=workbook_cells(path, expected, sheet))
        encoding = find_encoding(path)
        return Grid(path, separator or _find_separator(lines(path, encoding)), encoding)


def _find_separator(text: Iterable[str]) -> str:
    """Take the first separator that most lines have."""
    head: list[str] = []
    characters = 0
    for line in islice(filter(str.strip, text), HEAD_ROWS):
        head.append(line)
        characters += len(line)
        if characters > HEAD_CHARACTERS and len(head) > 10:
            break
    head = [line for line in head if not line.startswith("#")] or head
    unquoted = [re.sub(r'"[^"]*"', "", line) for line in head]
    counts = {mark: Counter(line.count(mark) for line in unquoted) for mark in SEPARATORS}
    common = [mark for mark in SEPARATORS if 2 * counts[mark][0] < len(head)]
    if common[:2] == [";", ","]:  # either may be a decimal mark, or text within a cell
        return max(";,", key=lambda mark: max(counts[mark].values()))
    return common[0] if common else "\t"


def numbered_rows(path: PathLike, separator: str | None = None) -> Iterator[Row]:
    """Yield each row that holds anything, with its cells stripped."""
    return _open_grid(path, separator).rows()


def read_rows(path: PathLike, separator: str | None = None) -> list[list[str]]:
    """Read a file whose rows may differ in length, such as a gene list or a GMT file."""
    return [cells for _, cells in numbered_rows(path, separator)]


def find_layout(path: PathLike, expected: Collection[str] = (), sheet: str | None = None) -> Layout:
    """Find the header under any titles: the row with an `expected` name, or the first full one."""
    grid = _open_grid(path, expected=expected, sheet=sheet)
    described, rows = _first_rows(grid)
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
    return Layout(grid, header, line, head, described + rows[:position])


def _first_rows(grid: Grid) -> tuple[list[Row], list[Row]]:
    """The rows by which GEO describes a table, which start with a "!", and the table's first."""
    described: list[Row] = []
    rows: list[Row] = []
    cell_count = 0
    for row in islice(grid.rows(), 10 * HEAD_ROWS):
        if row[1][0].startswith("!"):
            described.append(row)
            continue
        rows.append(row)
        cell_count += len(row[1])
        if len(rows) == HEAD_ROWS or (cell_count > HEAD_CELLS and len(rows) > 10):
            break
    return described, rows
