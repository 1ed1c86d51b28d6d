"""Tables of text, such as sample sheets."""

from collections import Counter
from collections.abc import Collection, Iterable

import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.tables.layout import PathLike, column_key, find_layout, numbered_rows

MAX_TABLE_CELLS = 20_000_000


def find_column(columns: Iterable[str], *names: str) -> str | None:
    """Find the first of `names` among `columns`, whatever its case and punctuation.

    >>> find_column(["Sample ID", "Time (h)"], "time", "time_h")
    'Time (h)'
    """
    columns = list(columns)
    for name in names:
        if name in columns:
            return name
        matches = [column for column in columns if column_key(column) == column_key(name)]
        if len(matches) > 1:
            raise InputError(f"The columns {listing(matches)} could all be {name!r}. Keep one.")
        if matches:
            return matches[0]
    return None


def read_table(path: PathLike, expected: Collection[str] = ()) -> pd.DataFrame:
    """Read a TSV, CSV, gzip or workbook table as stripped text, indexed by line number.

    Nothing is converted: ``NA``, ``no`` and ``007`` stay as they are, and an empty cell is ``""``.

    Parameters
    ----------
    expected
        Column names that mark the header. Columns that match but for case and punctuation are
        given these names.
    """
    layout = find_layout(path, expected)
    header = layout.header
    width = len(header)
    rows = {}
    for line, cells in numbered_rows(path, layout.separator):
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
    try:
        spelled = {find_column(used, name): name for name in expected}
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return table[used].rename(columns=spelled).rename_axis("line")
