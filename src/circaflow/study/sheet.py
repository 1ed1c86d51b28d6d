"""The sample sheet: reading it, and the config's choices of columns, values and samples."""

import re
from collections.abc import Mapping

import pandas as pd

from circaflow.errors import InputError, listing, suggestion
from circaflow.notes import note
from circaflow.settings import Config
from circaflow.study.names import find_level, match_names, matching_levels, split_names
from circaflow.study.settings import DataSettings
from circaflow.study.times import parse_times
from circaflow.tables import find_column, read_table
from circaflow.tables.table import Source

SAMPLE_COLUMNS = ("sample", "sample_id", "sample_name", "samples")
TIME_COLUMNS = (
    *("time", "time_h", "time_hr", "time_hours", "zt", "ct", "zeitgeber_time", "circadian_time"),
    *("time_zt", "time_of_day", "hour", "hours"),
)


def read_sheet(path: Source) -> pd.DataFrame:
    """Read a sample sheet as text, indexed by sample."""
    table = read_table(path, expected=("sample", "time"))
    column = find_column(table.columns, *SAMPLE_COLUMNS, "column_1")
    if column is None:
        raise InputError(
            f"{path} has no column `sample`, only {listing(table.columns)}. "
            "Give that name to the column that holds the samples' names."
        )
    table = table.drop_duplicates()
    names = table[column]
    if table.empty:
        raise InputError(f"{path} lists no samples under its header.")
    if (names == "").any():
        raise InputError(f"{path}, line {names.eq('').idxmax()}: the sample has no name. Add it.")
    if names.duplicated().any():
        name = names[names.duplicated()].iloc[0]
        lines = " and ".join(map(str, names.index[names == name]))
        raise InputError(f"{path}, lines {lines}: sample {name!r} is listed twice. Keep one row.")
    return table.set_index(column).rename_axis("sample")


def sheet_from_names(names: list[str]) -> pd.DataFrame:
    """Stand in for a sheet, with what names such as ``WT_ZT4_rep1`` tell."""
    sheet = split_names(names).rename_axis("sample")
    untimed = sheet.index[sheet["time"] == ""]
    if 0 < len(untimed) < len(sheet):
        raise InputError(
            f"no time such as ZT4 is in the column name {listing(untimed)}, though the others "
            "have one. Rename or delete the column, or give a sample sheet as `samples`."
        )
    return sheet if sheet["condition"].any() else sheet[["time"]]


def override_sheet(sheet: pd.DataFrame, own: pd.DataFrame) -> pd.DataFrame:
    """Keep the samples that the user's `own` sheet lists, with its cells over the source's."""
    matches = match_names(own.index, sheet.index)
    unknown = [name for name in own.index if name not in matches]
    if unknown:
        raise InputError(
            f"the source has no sample {listing(unknown)}. Its samples are {listing(sheet.index)}."
        )
    own = own.rename(index=matches)
    merged = sheet.loc[own.index].copy()
    for column, cells in own.items():
        target = find_column(merged.columns, column)
        merged[target or column] = cells.where(cells != "", merged[target]) if target else cells
    return merged


def sheet_column(sheet: pd.DataFrame, name: str, setting: str) -> str:
    """Find the column that a setting names, whatever its case."""
    column = name if name in sheet else find_column(map(str, sheet.columns), name)
    if column is None:
        raise InputError(
            f"`{setting}` names the column {name!r}, which the sample sheet lacks. "
            + suggestion(name, sheet.columns)
        )
    return column


def tidy_sheet(sheet: pd.DataFrame, settings: DataSettings | Config) -> pd.DataFrame:
    """Apply `columns`, `rename`, `select` and `exclude`, in that order, and parse the times."""
    if not isinstance(settings, DataSettings):
        settings = DataSettings.from_config(settings)
    sheet = sheet.assign(sample=sheet.index)
    for name, origin in (settings.columns or {}).items():
        sheet[name] = _derive(sheet, name, origin)
    for name, replacements in (settings.rename or {}).items():
        column = sheet_column(sheet, name, "rename")
        levels = sorted(sheet[column].unique())
        spelled = {
            find_level(old, levels, f"`rename` of {column!r}"): str(new)
            for old, new in replacements.items()
        }
        sheet[column] = sheet[column].replace(spelled)
    everyone = sheet
    for setting in ("select", "exclude"):
        for name, wanted in (getattr(settings, setting) or {}).items():
            listed = _listed(everyone, name, wanted, setting)
            sheet = sheet[listed[sheet.index] == (setting == "select")]
            if sheet.empty:
                raise InputError(
                    f"no sample is left after `{setting}` of {name!r}. The earlier choices and "
                    "this one have no sample in common."
                )
    time = _times(sheet)
    sheet = sheet.drop(columns=["sample", "time"], errors="ignore")
    sheet.insert(0, "time", time)
    return sheet


def _derive(sheet: pd.DataFrame, name: str, origin: str | Mapping[str, str]) -> pd.Series:
    if isinstance(origin, str):
        return sheet[sheet_column(sheet, origin, f"columns: {name}")]
    cells = sheet[sheet_column(sheet, origin["from"], f"columns: {name}")]
    try:
        pattern = re.compile(origin["pattern"])
    except re.error as error:
        raise InputError(f"the pattern of `columns: {name}` is not valid: {error}.") from None
    found = [pattern.search(cell) for cell in cells]
    if not any(found):
        raise InputError(
            f"the pattern {origin['pattern']!r} of `columns: {name}` matches no sample. "
            f"The values of {cells.name!r} are {listing(cells.unique())}."
        )
    group = min(1, pattern.groups)
    return pd.Series([(match and match[group]) or "" for match in found], index=cells.index)


def _listed(sheet: pd.DataFrame, name: str, wanted: object, setting: str) -> pd.Series:
    cells = sheet[sheet_column(sheet, name, setting)]
    levels = sorted(cells.unique())
    chosen = []
    for value in wanted if isinstance(wanted, list) else [wanted]:
        what = f"`{setting}` of {cells.name!r}"
        chosen += matching_levels(value, levels) or [find_level(value, levels, what)]
    return cells.isin(chosen)


def _holds_zt(name: str, cells: pd.Series) -> bool:
    prefix = r"(zt)?\s*" if "zt" in re.split(r"[\W_]+", name.casefold()) else r"[zc]t\s*"
    return bool(cells.astype(str).str.fullmatch(prefix + r"\d+([.,]\d+)?", case=False).all())


def _times(sheet: pd.DataFrame) -> pd.Series:
    in_zt = [name for name, cells in sheet.items() if name != "sample" and _holds_zt(name, cells)]
    column = find_column(sheet.columns, *TIME_COLUMNS) or (in_zt[0] if len(in_zt) == 1 else None)
    if column is not None:
        try:
            return parse_times(sheet[column])
        except InputError as error:
            raise InputError(f"column {column!r}, {error}") from None
    for column in filter(sheet.__contains__, ("sample", "title")):
        in_names = split_names(list(sheet[column]))["time"].set_axis(sheet.index)
        if in_names.all():
            return parse_times(in_names)
    candidates = [
        name for name in sheet.columns if re.search("time|hour|zt|^tod$", name, re.IGNORECASE)
    ]
    if candidates:
        note(
            f"The samples count as untimed, as no column is called `time`. If {candidates[0]!r} "
            f"holds hours, set `columns: {{time: {candidates[0]}}}`."
        )
    return pd.Series(float("nan"), index=sheet.index)
