"""Tables of text, such as sample sheets."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.files import PathLike
from circaflow.tables.columns import find_column
from circaflow.tables.frames import named_rows
from circaflow.tables.layout import find_layout
from circaflow.tables.matrix import check_size
from circaflow.tables.text import explained

MAX_TABLE_CELLS = 20_000_000


@dataclass(frozen=True, eq=False)
class InMemory:
    """A DataFrame or an AnnData that stands in for a file, and has a name in messages."""

    name: str
    content: Any

    def __str__(self) -> str:
        return self.name


Source = PathLike | InMemory


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """The cells as a file would hold them, with durations in hours."""
    frame = frame.apply(lambda c: c / pd.Timedelta(hours=1) if c.dtype.kind == "m" else c)
    return frame.astype(str).where(frame.notna(), "").astype(object).map(str.strip)


def opened(source: Source) -> Source:
    """A Parquet file as the frame that it holds. Any other source stays as it is."""
    if isinstance(source, InMemory) or Path(source).suffix.lower() not in (".parquet", ".pq"):
        return source
    import pyarrow.parquet

    with explained(source), Path(source).open("rb") as stream:
        file = pyarrow.parquet.ParquetFile(stream)
        check_size(source, file.metadata.num_rows, file.metadata.num_columns)
        return InMemory(str(source), file.read(use_threads=False).to_pandas())


def read_table(path: Source, expected: Collection[str] = ()) -> pd.DataFrame:
    """Read a table as stripped text, indexed by line number.

    Nothing is converted: ``NA``, ``no`` and ``007`` stay as they are, and an empty cell is ``""``.

    Parameters
    ----------
    expected
        Column names that mark the header. Columns that match but for case and punctuation are
        given these names.
    """
    path = opened(path)
    if isinstance(path, InMemory):
        table = _given_table(path, next(iter(expected), "column_1"))
    else:
        table = _file_table(path, expected)
    try:
        spelled = {find_column(table.columns, name): name for name in expected}
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return table.rename(columns=spelled).rename_axis("line")


def _given_table(given: InMemory, rows: str) -> pd.DataFrame:
    """The frame's index, if it has one, becomes the column `rows`."""
    frame = given.content
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{given} must be a DataFrame or a path, not a {type(frame).__name__}.")
    frame = frame.rename(columns=str)
    frame = named_rows(frame, filter(None, [find_column(frame.columns, rows)]))
    table = as_text(frame)
    table[rows] = frame.index.map(str)
    return table.set_axis(range(1, len(table) + 1))


def _file_table(path: PathLike, expected: Collection[str]) -> pd.DataFrame:
    layout = find_layout(path, expected)
    header = layout.header
    width = len(header)
    rows = {}
    for line, cells in layout.grid.rows():
        is_comment = cells[0].startswith("#") and not any(cells[1:])
        if line <= layout.header_line or cells == header or is_comment:
            continue
        if any(cells[width:]):
            raise InputError(
                f"{path}, line {line}: {len(cells)} cells under a header of {width}. "
                "Put quotes around a value that contains the separator."
            )
        rows[line] = (cells + [""] * width)[:width]
        if len(rows) * width > MAX_TABLE_CELLS:
            raise InputError(f"{path} is past the limit of {MAX_TABLE_CELLS:,} cells for a table.")
    repeated = [name for name, count in Counter(header).items() if name and count > 1]
    if repeated:
        raise InputError(
            f"{path}, line {layout.header_line}: the column {listing(repeated)} appears more "
            "than once. Give each column its own name."
        )
    names = [name or f"column_{index + 1}" for index, name in enumerate(header)]
    table = pd.DataFrame(list(rows.values()), index=list(rows), columns=names, dtype=object)
    used = [name for name, given in zip(names, header, strict=True) if given or table[name].any()]
    return table[used]
