"""A user's expression matrix and gene table, as measurements."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from circaflow.annotation import strip_version
from circaflow.errors import InputError, listing
from circaflow.files import PathLike
from circaflow.notes import note
from circaflow.study.frames import expression_frame
from circaflow.study.names import match_names, split_names
from circaflow.study.study import Measurements
from circaflow.tables import Matrix, find_column, read_matrix, read_matrix_columns, read_table
from circaflow.tables.frames import numbers_and_text
from circaflow.tables.layout import explained, find_layout
from circaflow.tables.table import InMemory, Source, as_text

if TYPE_CHECKING:
    from anndata import AnnData

SYMBOL_COLUMNS = (
    "symbol",
    "gene_symbol",
    "gene_name",
    "external_gene_name",
    "gene_symbols",
    "feature_name",
    "name",
)
GENE_COLUMNS = ("gene", "gene_id", "id", "ensembl", "ensembl_gene_id", "entrez", "column_1")

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mrz|mär|okt|dez)[a-z]*"
_DATE = rf"\d\d?[-. ]+{_MONTH}(?:-\d+)?|{_MONTH}[- ]\d\d|\d{{4}}-\d\d-\d\d.*|\d\d?[./]\d\d?[./]\d+"
# HTSeq and STAR end or begin their counts with totals of the reads that fit no gene, and
# people keep a row of times among their genes.
_SUMMARY_ROWS = (
    r"_*(?:no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(?:unmapped|multimapping|noFeature|ambiguous)"
    r"|(?i:total|sum|grand total|time|zt|hours?|batch|replicate|condition)"
)


def read_measurements(
    path: Source,
    scale: str,
    samples: Sequence[str] = (),
    duplicate_genes: str = "error",
    layer: str | None = None,
) -> Measurements:
    """Read a matrix of genes by samples. `samples` tell if it lies the other way round."""
    matrix = _read(path, samples, layer)
    values, annotation = matrix.values, matrix.annotation
    if _is_transposed(values.index, values.columns, samples):
        if values.index.has_duplicates:
            twice = listing(values.index[values.index.duplicated()].unique())
            raise InputError(f"{path}: the sample {twice} is in more than one row. Keep one.")
        values = values.T.rename_axis("gene")
        annotation = pd.DataFrame(index=values.index)

    symbols = symbols_in(annotation)
    is_summary = values.index.str.fullmatch(_SUMMARY_ROWS)
    if is_summary.any():
        note(f"{path}: {listing(values.index[is_summary])} are not genes, and are left out.")
        values, symbols = values[~is_summary], symbols[~is_summary]
    dates = values.index[values.index.str.fullmatch(_DATE, case=False)].unique()
    spoiled = (
        f" A spreadsheet has turned gene symbols into dates: {listing(dates)}. Export the "
        "matrix again with that column as text, or use gene IDs."
    )
    if values.index.has_duplicates:
        try:
            values = _merge_duplicates(values, duplicate_genes, scale)
        except InputError as error:
            raise InputError(f"{path}: {error}{spoiled if len(dates) else ''}") from None
        symbols = symbols[~symbols.index.duplicated()]
    if len(dates):
        note(f"{path}:{spoiled} Until then they keep these names.")
    return Measurements(values, scale, symbols.to_frame("symbol"))


def with_symbols(measured: Measurements, path: Source) -> Measurements:
    """Give the genes the symbols in a user's table, over any that they came with."""
    listed = _read_symbols(path, measured.values.index)
    genes = pd.DataFrame({"symbol": ""}, listed.index) if measured.genes is None else measured.genes
    return replace(measured, genes=genes.assign(symbol=listed.where(listed != "", genes["symbol"])))


def sample_names(path: Source, samples: Sequence[str] = ()) -> list[str]:
    """Name a matrix's samples, from its header alone where that settles it."""
    if (data := _anndata(path, backed="r")) is not None:
        return list(data.obs_names)
    if isinstance(path, InMemory):
        columns = list(_read(path, samples).values.columns)
    else:
        columns = read_matrix_columns(path, _sample_columns(path, samples))
    if len(match_names(samples, columns)) == len(samples) and (samples or _timed(columns)):
        return columns
    rows = _read(path, samples).values.index if samples or len(columns) > 50 else pd.Index([])
    return list(rows if _is_transposed(rows, pd.Index(columns), samples) else columns)


def symbols_in(annotation: pd.DataFrame) -> pd.Series:
    column = find_column(map(str, annotation.columns), *SYMBOL_COLUMNS)
    return annotation[column] if column else pd.Series("", index=annotation.index)


def anndata_sheet(path: Source) -> pd.DataFrame | None:
    """The sample table of an AnnData, as text. Any other matrix has none."""
    data = _anndata(path, backed="r")
    return None if data is None else as_text(data.obs).rename_axis("sample")


def anndata_matrix(data: "AnnData", layer: str | None) -> Matrix:
    """Turn an AnnData's samples by genes into genes by samples."""
    layers = [name for name in data.layers if name is not None]
    if layer not in layers and (layer is not None or data.X is None):
        raise InputError(
            f"The AnnData has no {'X' if layer is None else f'layer {layer!r}'}. "
            + (f"Set `layer` to one of {listing(layers)}." if layers else "It has no layers.")
        )
    return Matrix(data.to_df(layer).T.astype(float).rename_axis("gene"), as_text(data.var))


def _anndata(path: Source, backed: str | None = None) -> "AnnData | None":
    if isinstance(path, InMemory):
        return path.content if hasattr(path.content, "obs_names") else None
    if Path(path).suffix.lower() != ".h5ad":
        return None
    import anndata

    with explained(path):
        return anndata.read_h5ad(path, backed=backed)


def _read(path: Source, samples: Sequence[str], layer: str | None = None) -> Matrix:
    if (data := _anndata(path)) is not None:
        return anndata_matrix(data, layer)
    if layer is not None:
        raise InputError(f"`layer` has no effect, as {path} is no AnnData. Remove it.")
    if isinstance(path, InMemory):
        return _frame_matrix(pd.DataFrame(path.content, copy=False))
    return read_matrix(path, _sample_columns(path, samples))


def _frame_matrix(frame: pd.DataFrame) -> Matrix:
    numbers, text = numbers_and_text(frame.rename(columns=str))
    names = pd.Index(list(map(str, numbers.index)), dtype=object, name="gene")
    # Repeated genes are dealt with later, as a file's are.
    values = expression_frame(numbers.reset_index(drop=True))
    return Matrix(values.set_axis(names), as_text(text).set_axis(names))


def _sample_columns(path: PathLike, samples: Sequence[str]) -> list[object]:
    """A column that is named like a sample is one: text in it is an error, not annotation."""
    header = find_layout(path).header
    timed = split_names(header).query("time != ''").index
    return [*match_names(samples, header).values(), *timed]


def _timed(names: Sequence[str]) -> bool:
    return len(names) > 0 and 2 * (split_names(list(names[:50]))["time"] != "").mean() > 1


def _is_transposed(rows: pd.Index, columns: pd.Index, samples: Sequence[str]) -> bool:
    if not samples:
        return _timed(rows) and not _timed(columns)
    in_columns = len(match_names(samples, columns))
    return in_columns < len(samples) and len(match_names(samples, rows)) > in_columns


def _merge_duplicates(values: pd.DataFrame, how: str, scale: str) -> pd.DataFrame:
    repeated = values[values.index.duplicated(keep=False)]
    distinct = repeated[~repeated.reset_index().duplicated().to_numpy()]
    if how == "sum":
        if scale == "log2":
            raise InputError("log2 values cannot be summed. Set `duplicate_genes: highest`.")
        merged = repeated.groupby(level=0).sum(min_count=1)
    elif how == "highest" or distinct.index.is_unique:
        by_level = np.argsort(-distinct.mean(axis=1).to_numpy(), kind="stable")
        merged = distinct.iloc[by_level].loc[lambda rows: ~rows.index.duplicated()]
    else:
        names = distinct.index[distinct.index.duplicated()].unique()
        raise InputError(
            f"the gene {listing(names)} is in several rows with different values. Use unique IDs, "
            "or set `duplicate_genes: highest` (keep the most expressed row) or `sum`."
        )
    values = values[~values.index.duplicated()].copy()
    values.loc[merged.index] = merged
    return values


def _read_symbols(path: Source, genes: pd.Index) -> pd.Series:
    table = read_table(path, expected=("gene", "symbol"))
    gene_column = find_column(table.columns, *GENE_COLUMNS)
    symbol_column = find_column(table.columns, *SYMBOL_COLUMNS)
    if gene_column is None or symbol_column is None:
        raise InputError(
            f"{path} needs the columns `gene` and `symbol`, but has {listing(table.columns)}."
        )
    table = table[~table[symbol_column].isin(["", "NA"])]
    keys = table[gene_column].map(strip_version)
    known = table[symbol_column].set_axis(keys).loc[lambda rows: ~rows.index.duplicated()]
    symbols = known.reindex(genes.map(strip_version)).set_axis(genes)
    if symbols.isna().all():
        raise InputError(
            f"{path} names none of the matrix's genes: it has {listing(keys, 3)}, "
            f"and the matrix {listing(genes, 3)}. Use the same kind of ID in both."
        )
    return symbols.fillna("")
