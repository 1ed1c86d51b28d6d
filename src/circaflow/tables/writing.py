"""Writing result files, which appear whole or not at all."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from circaflow.files import PathLike, atomic_path, write_bytes
from circaflow.progress import gene_blocks

SIGNIFICANT_DIGITS = 8


def write_json(content: Any, path: PathLike) -> None:
    write_bytes((json.dumps(content, indent=2, ensure_ascii=False) + "\n").encode(), path)


def write_table(frame: pd.DataFrame, path: PathLike) -> None:
    """Write a TSV, gzipped if the name says so. A named index is written first.

    Floats keep eight significant digits, and missing values are empty.
    """
    if any(frame.index.names):
        frame = frame.reset_index()
    header = _as_text(pd.Series(frame.columns, dtype=object)).to_pylist()
    with atomic_path(path) as partial, pa.output_stream(str(partial)) as stream:
        stream.write(("\t".join(header) + "\n").encode())
        for rows in gene_blocks(frame, f"Writing {Path(path).name}", size=4_000_000):
            columns = [_as_text(column) for _, column in frame.iloc[rows].items()]
            lines = pc.binary_join_element_wise(*columns, "\t", null_handling="replace")
            stream.write(("\n".join(lines.to_pylist()) + "\n").encode())


def _as_text(column: pd.Series) -> pa.Array:
    if column.dtype.kind == "f":
        return pa.array(rounded_to_digits(column.to_numpy(float)), from_pandas=True).cast(
            pa.string()
        )
    if column.dtype.kind in "biu":
        return pa.array(column).cast(pa.string())
    text = pa.array(column.astype(str).to_numpy(object), pa.string(), mask=column.isna().to_numpy())
    needs_quotes = pc.match_substring_regex(text, '[\t\r\n"]')
    if not pc.any(needs_quotes).as_py():
        return text
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(needs_quotes, quoted, text)


def rounded_to_digits(values: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        places = np.maximum(SIGNIFICANT_DIGITS - 1 - np.floor(np.log10(np.abs(values))), 0)
        rounded = np.round(values * 10.0**places) / 10.0**places
    # Powers of ten are inexact past 1e22, and would leave stray digits.
    tiny = (places > 22) & (values != 0)
    rounded[tiny] = [float(f"{value:.{SIGNIFICANT_DIGITS}g}") for value in values[tiny]]
    return np.where(np.isfinite(rounded), rounded, values) + 0.0
