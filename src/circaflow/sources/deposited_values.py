"""The authors' own values, from one matrix, several, or a file for each sample."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.notes import note
from circaflow.sources.catalogue import Plan
from circaflow.sources.deposits import KINDS, named_kind
from circaflow.sources.sample_columns import match_columns
from circaflow.sources.settings import SourceSettings
from circaflow.study import Measurements, read_measurements
from circaflow.study.scales import evident_scale
from circaflow.study.transform import check_scale
from circaflow.tables import InMemory, read_rows
from circaflow.tables.columns import column_key
from circaflow.tables.numbers import is_missing, looks_numeric

_KIND_OF_SCALE = {"counts": "counts", "tpm": "tpm", "linear": "normalised", "log2": "normalised"}
_POSITIONS = {"start", "end", "stop", "width", "length", "effectivelength", "chr", "entrez"}
_STAR_STRANDS = ["unstranded counts", "forward counts", "reverse counts"]
_STRANDED_SHARE = 0.8


@dataclass(frozen=True)
class _Part:
    """The samples that one file holds, and the kind of values that it says they are."""

    path: Path
    values: pd.DataFrame
    symbols: pd.Series
    kind: str


def read_matrices(paths: Sequence[Path], plan: Plan, settings: SourceSettings) -> Measurements:
    """Take each sample from the one matrix that has a column for it."""
    aliases = plan.aliases or {"sample": list(plan.samples)}
    wanted = _KIND_OF_SCALE.get(settings.scale or "", KINDS[0])
    parts, seen = [], []
    homes: dict[str, Path] = {}
    for path in paths:
        try:
            values, symbols = _read(path, settings)
        except InputError as error:
            # Beside the values there may be a table of something else.
            seen.append(str(error))
            continue
        seen.append(f"{path} has the columns {listing(values.columns)}.")
        columns, kind = match_columns(list(values.columns), aliases, wanted, path)
        if twice := [name for name in columns if name in homes]:
            raise InputError(
                f"Both {homes[twice[0]].name} and {path.name} hold {listing(twice, 3)}. Name the "
                "one to use as `supplementary_file`."
            )
        homes |= dict.fromkeys(columns, path)
        if columns:
            # In the file's order, as a local copy of it would be read.
            owners = {column: name for name, column in columns.items()}
            own = values.loc[:, values.columns.isin(owners)].rename(columns=owners)
            parts.append(_Part(path, own, symbols, kind or named_kind(path.name)))
    if missing := [name for name in plan.samples if name not in homes]:
        remedy = (
            "NCBI omits samples that fail its quality checks; leave them out with `exclude`."
            if plan.route == "ncbi_counts"
            else "Leave them out, add a column with the matrix's names to the study's `samples` "
            "sheet, name another `supplementary_file`, or use `values: raw`."
        )
        raise InputError(
            f"What is deposited has no column for {listing(missing)}. {' '.join(seen[:5])} {remedy}"
        )
    return _merged(parts, plan, settings)


def read_sample_files(
    paths: Mapping[str, Path], plan: Plan, settings: SourceSettings
) -> Measurements:
    """Read files of two or a few columns, taking the same column from each."""
    tables = {name: _sample_table(path, settings) for name, path in paths.items()}
    first = next(iter(tables))
    titles = list(tables[first][0].columns)
    for name, (values, _) in tables.items():
        # One column of values is often called after its sample.
        if values.shape[1] != len(titles) or (len(titles) > 1 and list(values.columns) != titles):
            raise InputError(
                f"{paths[first]} and {paths[name]} have different columns. Select samples that "
                "were processed alike, or use `values: raw`."
            )
    totals = sum(values.sum().to_numpy() for values, _ in tables.values())
    position = _value_column(pd.Series(totals, titles), settings.scale, paths[first])
    kind = named_kind(titles[position]) or named_kind(paths[first].name)
    parts = [
        _Part(paths[name], values.iloc[:, position].to_frame(name), symbols, kind)
        for name, (values, symbols) in tables.items()
    ]
    measured = _merged(parts, plan, settings)
    measured.record["column"] = titles[position]
    return measured


def _read(source: Path | InMemory, settings: SourceSettings) -> tuple[pd.DataFrame, pd.Series]:
    scale = settings.scale or "linear"
    matrix = read_measurements(source, scale, duplicate_genes=settings.duplicate_genes)
    assert matrix.genes is not None
    return matrix.values, matrix.genes["symbol"]


def _sample_table(path: Path, settings: SourceSettings) -> tuple[pd.DataFrame, pd.Series]:
    rows = [row for row in read_rows(path) if not row[0].startswith("#")]
    if not rows or not any(map(looks_numeric, rows[0][1:])):
        values, symbols = _read(path, settings)
        kept = [title for title in values.columns if column_key(title) not in _POSITIONS]
        return values[kept], symbols
    # With no header, as HTSeq and STAR write, the first gene would be taken for one.
    table = (
        pd.DataFrame(rows)
        .set_index(0)
        .rename_axis("gene")
        .rename(columns=lambda n: f"column {n + 1}")
    )
    numbers = table.apply(pd.to_numeric, errors="coerce")
    is_number = numbers.notna() | table.fillna("").map(is_missing)
    if len({len(row) for row in rows}) > 1 or not is_number.all().any():
        raise InputError(f"{path} is no table of genes and numbers. Use `values: raw`.")
    numbers = numbers.loc[:, is_number.all()]
    if "N_unmapped" in numbers.index and numbers.shape[1] == len(_STAR_STRANDS):
        numbers.columns = pd.Index(_STAR_STRANDS)
    return _read(InMemory(str(path), numbers), settings)


def _value_column(totals: pd.Series, scale: str | None, path: Path) -> int:
    titles = list(totals.index)
    if titles == _STAR_STRANDS:
        forward = totals.iloc[1] / totals.iloc[1:].sum()
        return 1 if forward > _STRANDED_SHARE else 2 if forward < 1 - _STRANDED_SHARE else 0
    for kind in [_KIND_OF_SCALE.get(scale, "")] if scale and len(titles) > 1 else KINDS:
        # Cufflinks gives the bounds of each estimate too.
        named = [t for t in titles if named_kind(t) == kind and "conf_" not in t]
        if len(named) == 1:
            return titles.index(named[0])
        if named:
            break
    raise InputError(
        f"{path}: it is not plain which of {listing(titles)} holds the values. Join the files "
        "into a matrix and give it as `expression`, or use `values: raw`."
    )


def _merged(parts: list[_Part], plan: Plan, settings: SourceSettings) -> Measurements:
    """Keep the genes that all parts list: a gene that one left out need not be zero there."""
    values = pd.concat([part.values for part in parts], axis=1, join="inner")
    names = [part.path.name for part in parts]
    if 2 * len(values) < min(len(part.values) for part in parts):
        raise InputError(
            f"{listing(names, 3)} have only {len(values)} genes in common, so their IDs differ in "
            "kind. Select the samples of one file, or use `values: raw`."
        )
    left_out = len(set().union(*(part.values.index for part in parts))) - len(values)
    if left_out:
        note(f"{left_out} genes are missing from some of {listing(names, 3)}, and are left out.")
    scale: str | None = "counts" if plan.route == "ncbi_counts" else settings.scale
    if scale is None and next(iter(plan.samples.values())).assay != "array":
        examples = {_scale_of(part): part.path.name for part in parts}
        if len(examples) > 1:
            found = ", ".join(f"{name} as {scale}" for scale, name in examples.items())
            raise InputError(
                f"The files seem to be on different scales: {found}. Select the samples of one, "
                "or state the `scale` that they share."
            )
        (scale,) = examples
    record = {"file": ", ".join(names), "genes_not_in_all_files": left_out}
    symbols = parts[0].symbols.reindex(values.index).to_frame("symbol")
    return Measurements(values, scale or "", symbols, record=record)


def _scale_of(part: _Part) -> str:
    """Where the values leave doubt, the file's name and the fact that it is RNA-seq settle it."""
    values = part.values.to_numpy()
    if (evident := evident_scale(values)) and evident != "linear":
        return evident
    likely = [part.kind] if part.kind in ("counts", "tpm") else []
    if np.array_equal(values, np.rint(values), equal_nan=True):
        likely.append("counts")
    for scale in [*likely, "linear"]:
        with suppress(InputError):
            check_scale(values, scale)
            return scale
    return "log2"
