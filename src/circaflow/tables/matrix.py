"""Large tables of numbers, with one name for each row."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from circaflow.errors import InputError, listing
from circaflow.progress import progress
from circaflow.tables.layout import (
    Layout,
    PathLike,
    column_key,
    explained,
    find_layout,
    is_workbook,
    numbered_rows,
)
from circaflow.tables.numbers import (
    DecimalMark,
    NumberReader,
    is_missing,
    looks_numeric,
    to_numbers,
)

MAX_ROWS = 1_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 500_000_000

_ID_COLUMNS = ("gene", "geneid", "id", "ensembl", "ensemblid", "ensemblgeneid", "probe", "probeid")
# What R, readr, pandas and people call a column of row numbers.
_MARGINS = ("", "x", "1", "unnamed0", "index", "row", "no")
# Columns that describe the gene although they hold numbers.
_NUMERIC_ANNOTATION = {
    *("chr", "chrom", "chromosome", "start", "end", "stop", "strand", "width", "length"),
    *("genelength", "effectivelength", "entrez", "entrezid", "entrezgeneid", "geneid"),
    *_ID_COLUMNS,
}


@dataclass(frozen=True)
class Matrix:
    """A file's numeric columns, and the columns of text beside them. Row names may repeat."""

    values: pd.DataFrame
    annotation: pd.DataFrame


def read_matrix(path: PathLike, numeric: Collection[object] = ()) -> Matrix:
    """Read a TSV, CSV, gzip or workbook matrix whose first column names the rows.

    Parameters
    ----------
    numeric
        Columns that must hold numbers, whatever their name and first rows suggest.
    """
    layout = find_layout(path)
    _check_size(path, _fewest_rows(path, layout), len(layout.header))
    name_column, number_columns, text_columns = _sort_columns(path, layout, set(numeric))
    read_numbers = NumberReader(layout.separator)
    numbers, texts, rows = [], [], 0
    for batch in progress(_text_batches(path, layout), f"Reading {Path(path).name}"):
        rows += batch.num_rows
        _check_size(path, rows, len(layout.header))
        cells = pa.chunked_array([batch.column(index) for index in number_columns])
        try:
            block = read_numbers(cells)
        except pa.ArrowInvalid:
            mark = read_numbers.decimal_mark or "."
            raise _bad_cell(path, layout, batch, name_column, number_columns, mark) from None
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        numbers.append(block.reshape(len(number_columns), -1).T.copy())
        texts.append(batch.select([name_column, *text_columns]).to_pandas())
    values = np.concatenate(numbers)
    del numbers
    text = pd.concat(texts).fillna("").map(str.strip)
    names = pd.Index(text.iloc[:, 0], dtype=object, name="gene")
    named = np.asarray(names != "")
    if not named.all():
        if not np.isnan(values[~named]).all():
            row = int(np.flatnonzero(~named & ~np.isnan(values).all(axis=1))[0])
            raise InputError(
                f"{path}: row {row + 1} under the header has values but no name in column "
                f"{name_column + 1}. Name it or delete it."
            )
        values, text, names = values[named], text[named], names[named]
    header = np.array(layout.header, dtype=object)
    return Matrix(
        pd.DataFrame(values, index=names, columns=header[number_columns], copy=False),
        pd.DataFrame(text.to_numpy()[:, 1:], index=names, columns=header[text_columns]),
    )


def read_matrix_columns(path: PathLike, numeric: Collection[object] = ()) -> list[str]:
    """Name the numeric columns of a matrix, from its first rows alone."""
    layout = find_layout(path)
    return [layout.header[index] for index in _sort_columns(path, layout, set(numeric))[1]]


def _fewest_rows(path: PathLike, layout: Layout) -> int:
    """Underestimate the rows from the file's size, to refuse a huge file before reading it."""
    longest = max((len("".join(cells)) + 3 * len(cells) for _, cells in layout.head), default=0)
    return Path(path).stat().st_size // (2 * longest) if longest and not is_workbook(path) else 0


def _check_size(path: PathLike, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"{path} has {columns:,} columns and at least {rows:,} rows. The limits are "
            f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} values. "
            "Split it by tissue, or sum single cells into samples."
        )


def _sort_columns(
    path: PathLike, layout: Layout, numeric: set[object]
) -> tuple[int, list[int], list[int]]:
    """Tell the column of row names, the columns of numbers and those of annotation."""
    header = layout.header
    if not layout.head:
        raise InputError(f"{path} has no rows under its header (line {layout.header_line}).")
    padded = [cells + [""] * (len(header) - len(cells)) for _, cells in layout.head[:40]]
    columns = list(zip(*padded, strict=False))
    number_columns, text_columns = [], []
    # A sample in the first column means that the names are further right.
    first = 0 if header[0] in numeric else 1
    for index, name in enumerate(header[first:], start=first):
        given = [cell for cell in columns[index] if not is_missing(cell)]
        is_text = bool(given) and 2 * sum(map(looks_numeric, given)) <= len(given)
        if name not in numeric and (is_text or column_key(name) in _NUMERIC_ANNOTATION):
            text_columns.append(index)
        elif name:
            number_columns.append(index)
        elif given:
            raise InputError(
                f"{path}, line {layout.header_line}: column {index + 1} has numbers but no name. "
                "Name the sample or delete the column."
            )
    if not number_columns:
        raise InputError(
            f"{path} has no column of numbers under {listing(header)} (line "
            f"{layout.header_line}). It needs one header row, then a gene in each row."
        )
    repeated = [
        name for name, n in Counter(header[index] for index in number_columns).items() if n > 1
    ]
    if repeated:
        raise InputError(
            f"{path}, line {layout.header_line}: {listing(repeated)} names more than one column. "
            "Give each replicate its own name, such as ZT4_rep1 and ZT4_rep2."
        )
    if first == 0:
        if not text_columns:
            raise InputError(f"{path} has no column of gene names. Add one before {header[0]!r}.")
        return text_columns[0], number_columns, text_columns[1:]
    # R and pandas may put row numbers, and spreadsheets an empty margin, before the names.
    is_margin = column_key(header[0]) in _MARGINS and "".join(("0", *columns[0])).isdecimal()
    if is_margin and text_columns[:1] == [1]:
        numbers = [int(cell[:18] or 0) for cell in columns[0]]
        counts_rows = numbers == sorted(numbers) and numbers[-1] <= 2 * len(numbers)
        if counts_rows or column_key(header[1]) in _ID_COLUMNS:
            return 1, number_columns, text_columns[1:]
    return 0, number_columns, text_columns


def _text_batches(path: PathLike, layout: Layout) -> Iterator[pa.RecordBatch]:
    width = len(layout.header)
    names = [str(index) for index in range(width)]
    if is_workbook(path):
        rows = (cells for line, cells in numbered_rows(path) if line > layout.header_line)
        while batch := list(islice(rows, 5_000)):
            yield pa.record_batch(list(map(pa.array, zip(*batch, strict=True))), names=names)
        return

    uneven_rows = []

    def skip_if_blank(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(' \t;,"') and not row.text.startswith(("#", "!")):
            uneven_rows.append(row)
            return "error"
        return "skip"

    try:
        with explained(path):
            yield from pyarrow.csv.open_csv(
                str(path),
                pyarrow.csv.ReadOptions(
                    column_names=names,
                    skip_rows=layout.header_line,
                    block_size=max(1 << 22, 4_000 * width),
                    use_threads=False,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=layout.separator, invalid_row_handler=skip_if_blank
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                ),
            )
    except InputError:
        if not uneven_rows:
            raise
        row = uneven_rows[0]
        raise InputError(
            f"{path}: the row that starts {row.text[:40]!r} has {row.actual_columns} cells, but "
            f"the header has {width}. Was the file cut short? Write NA for a missing value."
        ) from None


def _bad_cell(
    path: PathLike,
    layout: Layout,
    batch: pa.RecordBatch,
    name_column: int,
    columns: list[int],
    mark: DecimalMark,
) -> InputError:
    """Describe the first cell of `batch` that is no number."""

    def is_bad(cells: pa.Array) -> bool:
        try:
            to_numbers(pa.chunked_array([cells]), mark)
        except pa.ArrowInvalid:
            return True
        return False

    column = next(index for index in columns if is_bad(batch.column(index)))
    cells = batch.column(column)
    row = bisect_left(range(len(cells)), True, key=lambda last: is_bad(cells[: last + 1]))
    name = batch.column(name_column)[row].as_py()
    return InputError(
        f"{path}: {cells[row].as_py()[:60]!r} in row {name[:60]!r}, column "
        f"{layout.header[column]!r} is not a number. Correct it, or write NA for a missing value."
    )
