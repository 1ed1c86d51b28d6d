"""The one step by which the library's functions take their expression values and samples."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from circaflow.annotation import Symbols
from circaflow.errors import InputError, listing
from circaflow.study.expression_file import read_measurements, symbols_in
from circaflow.study.frames import expression_frame, require_log2
from circaflow.study.matrix_sources import anndata_matrix
from circaflow.study.names import match_names
from circaflow.study.sheet import read_sheet, sheet_column
from circaflow.study.times import required_hours
from circaflow.tables.frames import named_rows, numbers_and_text


@dataclass(frozen=True)
class Input:
    """Genes by samples, with the symbols and the sample table that came with them."""

    expression: pd.DataFrame
    symbols: Symbols
    _samples: Any

    @cached_property
    def samples(self) -> pd.DataFrame:
        """The sample table's rows, in the order of the matrix's columns."""
        samples, names = self._samples, self.expression.columns
        if samples is None:
            return pd.DataFrame(index=names)
        if isinstance(samples, str | os.PathLike):
            samples = read_sheet(os.fspath(samples))
        if not isinstance(samples, pd.DataFrame):
            raise InputError(
                "`samples` must be a DataFrame indexed by sample, with a `time` column."
            )
        return _in_order(named_rows(samples, ["sample"]), names)

    def for_each_sample(self, given: Any, what: str) -> pd.Series:
        """A column of the sample table, a Series or dict matched by name, or a list in order."""
        names = self.expression.columns
        if isinstance(given, str):
            if self._samples is None:
                raise InputError(
                    f"`{what}` names the column {given!r}, but only an AnnData has a sample "
                    "table. Give a value for each sample."
                )
            return self.samples[sheet_column(self.samples, given, what)].rename(what)
        series = pd.Series(given)
        if isinstance(given, pd.Series | dict) and not isinstance(series.index, pd.RangeIndex):
            return _in_order(series.to_frame(what), names)[what]
        if len(series) != len(names):
            raise InputError(f"`{what}` has {len(series)} values for {len(names)} samples.")
        return series.set_axis(names).rename(what)

    def hours(self, time: Any, what: str = "time") -> np.ndarray:
        return required_hours(self.for_each_sample(time, what))


def read_input(
    expression: Any,
    samples: Any = None,
    symbols: Symbols = None,
    layer: str | None = None,
    is_log2: bool = True,
) -> Input:
    """Take a DataFrame of genes by samples, an AnnData or a path. Unlogged values are refused."""
    own_symbols = None
    if isinstance(expression, str | os.PathLike):
        measured = read_measurements(os.fspath(expression), "log2", layer=layer)
        assert measured.genes is not None
        expression, own_symbols = measured.values, measured.genes["symbol"]
    elif hasattr(expression, "obs_names"):
        matrix = anndata_matrix(expression, layer)
        samples = expression.obs if samples is None else samples
        expression, own_symbols = matrix.values, symbols_in(matrix.annotation)
    elif layer is not None:
        raise InputError("`layer` has no effect, as only an AnnData has layers. Remove it.")
    else:
        expression, annotation = numbers_and_text(pd.DataFrame(expression, copy=False))
        own_symbols = None if annotation.empty else symbols_in(annotation)
    frame = expression_frame(expression)
    if is_log2:
        require_log2(frame.to_numpy(), "Take log2 first, or use `circaflow.analyze`.")
    return Input(frame, own_symbols if symbols is None else symbols, samples)


def _in_order(samples: pd.DataFrame, names: pd.Index) -> pd.DataFrame:
    if samples.index.has_duplicates:
        repeated = listing(samples.index[samples.index.duplicated()].unique())
        raise InputError(f"The sample {repeated} is in the sample table twice. Keep one row.")
    matches = match_names(names, samples.index)
    if len(matches) < len(names):
        absent = [name for name in names if name not in matches]
        raise InputError(
            f"The sample table lacks {listing(absent)}. Samples are matched by name: its index "
            f"({listing(samples.index, 3)}) must hold the matrix's column names."
        )
    return samples.loc[list(matches.values())].set_axis(names)
