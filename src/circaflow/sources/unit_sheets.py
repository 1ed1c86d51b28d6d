"""Local sheets of FASTQ files, CEL files or salmon folders, as catalogues."""

import re
from contextlib import suppress
from pathlib import Path

import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.notes import note
from circaflow.sources.catalogue import Assay, Catalogue, DataFile, Sample
from circaflow.sources.libraries import BARCODED, holds_barcodes
from circaflow.study.vocabulary import TIME_COLUMNS
from circaflow.tables import find_column, read_table

# The first spelling is ours; the others are those of other pipelines' sheets.
_SPELLINGS = {
    "sample": ("sample", "samplename", "sampleid"),
    "fq1": ("fq1", "fastq1", "r1", "read1", "fq", "fastq"),
    "fq2": ("fq2", "fastq2", "r2", "read2"),
    "cel": ("cel", "celfile", "file", "filename", "path"),
    "folder": ("folder", "salmon", "directory", "dir", "path", "file", "files"),
}
_KINDS: dict[str, tuple[Assay, tuple[str, ...]]] = {
    "reads": ("sequencing", ("fq1", "fq2")),
    "arrays": ("array", ("cel",)),
    "salmon": ("salmon", ("folder",)),
}
_QUANT_FILES = ("quant.sf", "quant.sf.gz")
_RUN_COLUMN = re.compile("unit|lane|run|flowcell|^column_", re.IGNORECASE)
_FASTQ = re.compile(r"\.f(ast)?q(\.gz)?$", re.IGNORECASE)


def is_quantified(folder: str | Path) -> bool:
    """Return whether salmon finished in this output folder."""
    return any(Path(folder, name).is_file() for name in _QUANT_FILES)


def quant_file(folder: str | Path) -> Path:
    """Return the table of estimates in a salmon output folder."""
    for name in _QUANT_FILES:
        if Path(folder, name).is_file():
            return Path(folder, name)
    raise InputError(f"{folder} has no quant.sf: salmon did not finish there. Run it again.")


def read_units(path: str | Path, kind: str) -> tuple[Catalogue, dict[str, dict[str, str]]]:
    """Read a sheet of `reads`, `arrays` or `salmon` folders, or a folder of salmon folders.

    Returns the catalogue, and each sample's fields: the sheet's other columns, where they hold
    one value for each sample. Rows of reads with the same sample are its runs.
    """
    if kind == "salmon" and Path(path).is_dir():
        return _list_salmon_folders(Path(path))
    assay, roles = _KINDS[kind]
    table = read_table(path, [name for role in ("sample", *roles) for name in _SPELLINGS[role]])
    titles = _find_columns(path, list(table.columns), ("sample", *roles))
    catalogue, used = Catalogue({}), dict[Path, str]()
    for name, *cells in table[titles].to_numpy():
        if not name or not cells[0]:
            raise InputError(f"{path}: the row of {name or cells[0]!r} lacks a sample or a file.")
        run = [_locate(path, name, cell, kind) for cell in cells if cell not in ("", "NA")]
        for file in run:
            if file.resolve() in used:
                raise InputError(f"{path} lists {file} for {used[file.resolve()]} and for {name}.")
            used[file.resolve()] = name
        sample = catalogue.samples.setdefault(name, Sample(assay))
        if not run or (sample.runs and kind != "reads"):
            raise InputError(f"{path}: {name} must have one {roles[0]}.")
        sample.runs.append([DataFile(str(file), file.stat().st_size) for file in run])
        with suppress(InputError):  # a damaged file matters only if its sample is selected
            if kind == "reads" and any(map(holds_barcodes, run)):
                sample.library = BARCODED
    if not catalogue.samples:
        raise InputError(f"{path} lists no samples.")
    others = table.drop(columns=titles)
    # Second mates under a title that is not ours would otherwise be dropped in silence.
    for title, cells in others.items():
        if kind == "reads" and len(titles) < 3 and cells.map(_FASTQ.search).any():
            raise InputError(f"{path}: if {title!r} holds second mates, name that column `fq2`.")
    return catalogue, _sample_fields(path, others, table[titles[0]])


def _sample_fields(
    path: str | Path, rows: pd.DataFrame, names: pd.Series
) -> dict[str, dict[str, str]]:
    """Keep the columns on which each sample's runs agree. An empty cell agrees with any."""
    fields: dict[str, dict[str, str]] = {name: {} for name in names}
    for title, cells in rows.items():
        by_sample = cells.str.split().str.join(" ")[cells != ""].groupby(names)
        differs = by_sample.nunique() > 1
        if not differs.any():
            for name, value in by_sample.first().items():
                fields[name][title] = value
        elif not _RUN_COLUMN.search(title):
            message = (
                f"{path}: the rows of {differs.idxmax()} differ in {title!r}. Rows with one name "
                "are merged as runs of one sample; give each sample a name of its own"
            )
            if find_column([title], *TIME_COLUMNS, "condition"):
                raise InputError(f"{message}.")
            note(f"{message}, or ignore this if the column describes runs.")
    return fields


def _find_columns(path: str | Path, titles: list[str], roles: tuple[str, ...]) -> list[str]:
    found = []
    for role in roles:
        title = find_column(titles, *_SPELLINGS[role])
        if title:
            found.append(title)
        elif role != "fq2":
            raise InputError(
                f"{path} needs the columns {listing(roles)}, but has {listing(titles)}."
            )
    return found


def _locate(sheet: str | Path, sample: str, cell: str, kind: str) -> Path:
    """Find a file from the working directory, or else from the sheet's own folder."""
    try:
        written = Path(cell.replace("\\", "/")).expanduser()
        path = next(place for place in (written, Path(sheet).parent / written) if place.exists())
    except (StopIteration, OSError, RuntimeError) as error:
        raise InputError(f"{sheet}: {cell!r}, listed for {sample}, does not exist.") from error
    if kind == "salmon":
        return quant_file(path.parent if path.name in _QUANT_FILES else path).parent
    if not path.is_file() or (kind == "reads" and not _FASTQ.search(path.name)):
        wanted = "a .fastq or .fq file, plain or .gz" if kind == "reads" else "a file"
        raise InputError(f"{sheet}: {cell!r}, listed for {sample}, is not {wanted}.")
    return path


def _list_salmon_folders(parent: Path) -> tuple[Catalogue, dict[str, dict[str, str]]]:
    samples = {}
    for folder in sorted(parent.iterdir()):
        if any((folder / name).is_file() for name in (*_QUANT_FILES, "cmd_info.json")):
            samples[folder.name] = Sample("salmon", [[DataFile(str(folder))]])
    if not samples:
        raise InputError(f"{parent} has no folders with a quant.sf in them. Check `salmon`.")
    return Catalogue(samples), {name: {} for name in samples}
