"""Proposing, from an archive's record alone, which samples to analyse and what to compare."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.sources.catalogue import Catalogue
from circaflow.sources.libraries import SINGLE_CELL, measures_rna
from circaflow.sources.record_times import ARCHIVE_FIELDS, NAME_FIELDS, TIME_ORIGIN, find_times
from circaflow.study.controls import control_first, control_score
from circaflow.study.names import split_names
from circaflow.tables.numbers import is_missing

_KIND_FIELDS = ("organism", "platform", "library_strategy", "library_source")
_GROUP_FIELDS = ("time_field", "source_name", "description", "title")
_ROLES = {
    "subject": r"subject|donor|patient|individual|participant|volunteer|person"
    r"|(animal|mouse)([ _](id|number))?$",
    "nuisance": r"cage|weight|housing|batch|replicate|\brep\b|lane|barcode|librar|\bid\b|\brin\b"
    r"|\bunit\b|date|\bday\b|number",
    "split_by": r"tissue|\borgan\b|organism part|region|cell[ _](type|line)|insert type|fraction"
    r"|molecule",
    "covariate": r"\bsex\b|gender",
    "condition": r"genot|treat|diet|feed|condition|disease|diagnos|group|\bage\b|agent|compound"
    r"|status|light|sleep|strain|knock|s[ih]rna|stimul|protocol|intervention",
}
_SUBJECT_IN_TITLE = r"(?i)(?:subject|donor|patient|participant|volunteer)[ _#-]*([^\W_]+)"
_MOST_LEVELS = 24


@dataclass
class Proposal:
    """A study's settings, and the columns of the user's own sheet that they rest on."""

    settings: dict[str, Any] = field(default_factory=dict)
    columns: dict[str, pd.Series] = field(default_factory=dict)


def choose_samples(
    catalogue: Catalogue, sheet: pd.DataFrame
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Return the bulk RNA samples of the kind with the most times, and the settings for them."""
    is_usable = pd.Series(
        {
            name: measures_rna(sample.strategy, sample.library) and sample.library != SINGLE_CELL
            for name, sample in catalogue.samples.items()
        }
    )
    if not is_usable.any():
        kinds = {
            "single-cell" if s.library == SINGLE_CELL else s.strategy
            for s in catalogue.samples.values()
        }
        raise InputError(
            f"{catalogue.accession} has no bulk RNA samples, only {listing(sorted(kinds))}. If "
            "that is wrong, write the config yourself, with the setting `library`."
        )
    differing = [name for name in _KIND_FIELDS if name in sheet and sheet[name].nunique() > 1]
    usable = sheet[is_usable]
    is_timed = find_times(usable).times != ""
    parts = [part for _, part in usable.groupby(differing)] if differing else [usable]
    has_files = pd.Series({n: bool(s.runs or s.deposits) for n, s in catalogue.samples.items()})
    chosen = max(parts, key=lambda p: (is_timed[p.index].sum(), has_files[p.index].any(), len(p)))
    settings: dict[str, Any] = {}
    selected = sheet
    for name in differing:
        is_same = selected[name] == chosen[name].iloc[0]
        if not is_same.all() and chosen[name].iloc[0]:
            settings.setdefault("select", {})[name] = chosen[name].iloc[0]
            selected = selected[is_same]
    if is_timed[chosen.index].any():
        chosen = chosen[is_timed[chosen.index]]
    if others := list(selected.index.difference(chosen.index, sort=False)):
        settings["exclude"] = {"sample": others}
    return chosen, settings


def propose_designs(sheet: pd.DataFrame, time: pd.Series) -> Iterator[Proposal]:
    """Yield designs for the chosen samples, the fullest first. `time` is NaN if they have none."""
    fields = sheet.drop(columns=[*ARCHIVE_FIELDS, *NAME_FIELDS], errors="ignore")
    roles = {name: _role(str(name)) for name in fields}
    base = Proposal()
    factors: dict[str, pd.Series] = {}
    for role in ("split_by", "condition", "", "covariate"):
        for name, cells in fields.items():
            is_new = _refines(cells, factors) and roles[name] == role
            if is_new and _is_factor(cells, time, is_known=bool(role)):
                factors[str(name)] = cells
    if time.notna().all():
        # The field that gave the time may tell the group too, as in "ZT4 fasted".
        for name in (*dict.fromkeys(sheet.get(TIME_ORIGIN, ())), *_GROUP_FIELDS):
            groups = _named_groups(sheet, name, time, factors)
            if groups is not None:
                # Such names repeat the other fields, and so take their place.
                factors = {key: cells for key, cells in factors.items() if roles[key] == "split_by"}
                factors["named_group"] = base.columns["named_group"] = groups
                roles["named_group"] = "condition"
        _add_subject(base, sheet, [name for name in fields if roles[name] == "subject"], time)

    if splits := [name for name in factors if roles[name] == "split_by"]:
        base.settings["split_by"] = splits[0]
        if len(splits) > 1:
            base.settings["split_by"], base.columns["part"] = (
                "part",
                sheet[splits].agg(" ".join, axis=1),
            )
    compared = [name for name in factors if roles[name] in ("condition", "")]
    covariates = [name for name in factors if roles[name] == "covariate"]
    if compared and covariates:
        comparison = _comparison({name: factors[name] for name in compared})
        yield Proposal(base.settings | comparison | {"covariates": covariates}, base.columns)
    every = {name: factors[name] for name in (*compared, *covariates)}
    if every:
        comparison = _comparison(every)
        yield Proposal(base.settings | comparison, base.columns)
        # The parts of a split may differ in their groups, and each then finds its own control.
        joined = pd.DataFrame(every).agg("_".join, axis=1)
        yield Proposal(
            base.settings | {"condition": "joined_group"}, base.columns | {"joined_group": joined}
        )
        # Groups that cannot be compared must still not be pooled.
        parts = pd.DataFrame(factors).agg(" ".join, axis=1)
        yield Proposal(base.settings | {"split_by": "part"}, base.columns | {"part": parts})
    else:
        yield base


def _role(name: str) -> str:
    return next((role for role, words in _ROLES.items() if re.search(words, name, re.I)), "")


def _refines(cells: pd.Series, factors: dict[str, pd.Series]) -> bool:
    """Whether a field tells apart samples that the factors so far do not."""
    by_group = cells.groupby(list(factors.values())) if factors else cells
    return bool(pd.Series(by_group.nunique()).max() > 1)


def _is_factor(cells: pd.Series, time: pd.Series, is_known: bool) -> bool:
    """A factor's levels come back around the day. One with an unknown name must do so evenly."""
    sizes = cells.value_counts()
    if cells.map(is_missing).any() or len(sizes) > _MOST_LEVELS or sizes.min() < 3:
        return False
    if time.isna().any() or time.nunique() > len(time) / 2:
        return is_known
    table = pd.crosstab(cells, time)
    covered = (table > 0).sum(axis=1)
    if is_known:
        return bool(covered.min() >= min(3, time.nunique()) and covered.sum() > time.nunique())
    is_even = (table.max(axis=1) - table.min(axis=1)).max() <= 1
    is_numbering = cells.str.fullmatch(r"\d+|[A-Da-d]").all()
    return bool(is_even and covered.min() >= 0.8 * time.nunique() and not is_numbering)


def _named_groups(
    sheet: pd.DataFrame, name: str, time: pd.Series, factors: dict[str, pd.Series]
) -> pd.Series | None:
    """Return the groups that names such as titles tell, if they add to those of the fields."""
    if name not in sheet:
        return None
    groups = split_names(list(sheet[name]))["condition"].set_axis(sheet.index)
    groups = groups if groups.any() else sheet[name]
    if not (_refines(groups, factors) and _is_factor(groups, time, is_known=True)):
        return None
    # Within the fields' groups, a name with one sample at each time is a replicate's.
    if factors and groups.groupby([groups, time]).size().mean() < 1.5:
        return None
    for factor, cells in factors.items():
        if _role(factor) != "split_by" and _refines(cells, {name: groups}):
            groups = groups + "_" + cells
    return groups


def _add_subject(base: Proposal, sheet: pd.DataFrame, names: list[Any], time: pd.Series) -> None:
    candidates = {str(name): sheet[name] for name in names}
    if "title" in sheet:
        candidates["named_subject"] = sheet["title"].str.extract(_SUBJECT_IN_TITLE)[0].fillna("")
    for name, cells in candidates.items():
        is_repeated = time.groupby(cells).nunique().median() > 1
        if is_repeated and cells.nunique() > 1 and not cells.map(is_missing).any():
            base.settings["subject"] = name
            if name not in sheet:
                base.columns[name] = cells
            return


def _comparison(factors: dict[str, pd.Series]) -> dict[str, Any]:
    references = [control_first(cells.unique())[0] for cells in factors.values()]
    settings: dict[str, Any] = {"condition": list(factors), "reference": references}
    if numbered := [
        name for name, cells in factors.items() if cells.str.fullmatch(r"[\d.]+").all()
    ]:
        settings["categorical"] = numbered
    cells = pd.DataFrame(factors).drop_duplicates().to_numpy().tolist()
    controls = _own_controls(list(dict.fromkeys(cell[0] for cell in cells)))
    pairs = [
        ["_".join(cell), "_".join(control)]
        for cell in cells
        if (control := [controls.get(cell[0], ""), *cell[1:]]) in cells
    ]
    return settings | ({"contrasts": {"_vs_".join(pair): pair for pair in pairs}} if pairs else {})


def _own_controls(levels: list[str]) -> dict[str, str]:
    """Pair 'Cry1 KO' with 'Cry1 WT', where each line was bred with a wild type of its own."""

    def line(level: str) -> str:
        return re.split(r"[\W_]", level.casefold())[0]

    controls = [level for level in levels if control_score(level) > 1]
    by_line = {line(level): level for level in controls}
    others = [level for level in levels if level not in controls]
    if not 1 < len(by_line) == len(controls) or any(line(level) not in by_line for level in others):
        return {}
    return {level: by_line[line(level)] for level in others}
