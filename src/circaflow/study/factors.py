"""Telling the columns of a sheet that part a time course into groups."""

import re
from collections.abc import Collection, Iterable

import pandas as pd

from circaflow.errors import listing
from circaflow.study.names import named_groups
from circaflow.study.times import comes_back

MOST_LEVELS = 24
FEWEST_TIMES = 3
_MOST_NUMERIC_LEVELS = 4
# The first that fits a column's name.
_ROLES = (
    ("subject", r"subject|donor|patient|individual|participant|volunteer|person"),
    ("subject", r"(animal|mouse)([ _](id|number))?$"),
    ("condition", r"day.?length|photoperiod|housing.(condition|temperature)"),
    ("nuisance", r"cage|weight|housing|batch|replicate|\brep\b|lane|barcode|librar|\bid\b|\brin\b"),
    ("nuisance", r"\bunit\b|date|\bday\b|number"),
    ("split_by", r"tissue|\borgan\b|organism part|region|cell[ _](type|line)|insert type"),
    ("split_by", r"fraction|molecule"),
    ("covariate", r"\bsex\b|gender"),
    ("age", r"\bage\b"),
    ("condition", r"genot|treat|diet|feed|condition|disease|diagnos|group|agent|compound|status"),
    ("condition", r"light|sleep|strain|knock|s[ih]rna|stimul|protocol|intervention|temperature"),
)


def role(name: str) -> str:
    """What a column is for, by its name. Empty if that does not tell."""
    return next((role for role, words in _ROLES if re.search(words, name, re.IGNORECASE)), "")


def refines(cells: pd.Series, factors: Iterable[pd.Series]) -> bool:
    """Whether a column tells apart samples that the `factors` do not."""
    by = list(factors)
    return bool(pd.Series((cells.groupby(by) if by else cells).nunique()).max() > 1)


def is_measure(cells: pd.Series) -> bool:
    """Ages and heights take more values than the groups of a design."""
    return cells.nunique() > _MOST_NUMERIC_LEVELS and bool(cells.str.match(r"-?\d").all())


def pooled_remarks(sheet: pd.DataFrame, time: pd.Series, used: Collection[str]) -> list[str]:
    """Point out the columns that look like groups, but that the design does not use."""
    sheet = sheet.astype(str)
    if "title" in sheet and time.notna().all():
        sheet["title"] = named_groups(list(sheet["title"]), list(time.astype(str)))[1]
    factors = [sheet[name] for name in used if name in sheet]
    remarks = []
    for name, cells in sheet.items():
        is_design = role(str(name)) not in ("subject", "nuisance") and not is_measure(cells)
        has_groups = cells.nunique() <= len(cells) // FEWEST_TIMES
        if not (is_design and has_groups and refines(cells, factors)):
            continue
        is_timeless = time.groupby(cells).nunique().median() > 1  # unlike 'liver, ZT4'
        if time.isna().any() or (is_timeless and comes_back(cells, time)):
            column = "a new column of the sheet" if name == "title" else "it"
            remarks.append(
                f"Pooled, though {name!r} has {listing(cells.unique(), 4)}. If these are groups, "
                f"name {column} in `condition`, `covariates` or `split_by`."
            )
            factors.append(cells)
    return remarks
