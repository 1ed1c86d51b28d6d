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
from circaflow.study.factors import FEWEST_TIMES, MOST_LEVELS, is_measure, refines, role
from circaflow.study.names import named_groups
from circaflow.study.times import comes_back, parse_times
from circaflow.tables.numbers import is_missing

_KIND_FIELDS = ("organism", "platform", "library_strategy", "library_source")
_GROUP_FIELDS = ("time_field", "source_name", "description", "title")
_SUBJECT_IN_TITLE = r"(?i)(?:subject|donor|patient|participant|volunteer)[ _#-]*([^\W_]+)"
_NOT_GIVEN = "not given"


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
    times = find_times(usable).times
    is_timed = times != ""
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
        chosen = _without_sparse_groups(chosen, parse_times(times[chosen.index]))
    if others := list(selected.index.difference(chosen.index, sort=False)):
        settings["exclude"] = {"sample": others}
    return chosen, settings


def _fields(sheet: pd.DataFrame) -> pd.DataFrame:
    return sheet.drop(columns=[*ARCHIVE_FIELDS, *NAME_FIELDS], errors="ignore")


def _without_sparse_groups(sheet: pd.DataFrame, time: pd.Series) -> pd.DataFrame:
    """A mutant that was sampled at two of the times can be neither compared nor pooled."""
    for name in _fields(sheet):
        if role(name) in ("condition", "split_by") and sheet[name].nunique() <= MOST_LEVELS:
            is_course = time.groupby(sheet[name]).transform("nunique") >= FEWEST_TIMES
            if is_course.mean() >= 0.4 and time.isin(time[is_course]).all():
                sheet, time = sheet[is_course], time[is_course]
    return sheet


def propose_designs(sheet: pd.DataFrame, time: pd.Series) -> Iterator[Proposal]:
    """Yield designs for the chosen samples, the fullest first. `time` is NaN if they have none."""
    fields = _fields(sheet)
    roles = {name: role(str(name)) for name in fields}
    base = Proposal()
    factors: dict[str, pd.Series] = {}
    for wanted in ("split_by", "condition", "age", "", "covariate"):
        for name in (name for name in fields if roles[name] == wanted):
            # Controls often lack the field that names the treatment.
            cells = fields[name].replace("", _NOT_GIVEN) if wanted == "condition" else fields[name]
            cells = cells.groupby(cells.str.casefold()).transform("first")
            if refines(cells, factors.values()) and _is_factor(cells, time, wanted):
                factors[str(name)] = cells
                if not cells.equals(fields[name]):
                    base.columns[str(name)] = cells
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
    compared = [name for name in factors if roles[name] in ("condition", "age", "")]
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


def _is_factor(cells: pd.Series, time: pd.Series, its_role: str) -> bool:
    """A factor's levels come back around the day. One with an unknown name must do so evenly."""
    sizes = cells.value_counts()
    # "None" is a treatment, but no sex or tissue.
    has_gaps = (cells == "").any() or (its_role != "condition" and cells.map(is_missing).any())
    if has_gaps or len(sizes) > MOST_LEVELS or sizes.min() < FEWEST_TIMES:
        return False
    if its_role in ("age", "") and is_measure(cells):
        return False
    if time.isna().any() or time.nunique() > len(time) / 2:
        return bool(its_role)
    table = pd.crosstab(cells, time)
    covered = (table > 0).sum(axis=1)
    if its_role:
        return covered.min() >= min(FEWEST_TIMES, time.nunique()) and comes_back(cells, time)
    is_even = (table.max(axis=1) - table.min(axis=1)).max() <= 1
    is_numbering = cells.str.fullmatch(r"\d+|[A-Da-d]").all()
    return bool(is_even and covered.min() >= 0.8 * time.nunique() and not is_numbering)


def _named_groups(
    sheet: pd.DataFrame, name: str, time: pd.Series, factors: dict[str, pd.Series]
) -> pd.Series | None:
    """Return the groups that names such as titles tell, if they add to those of the fields."""
    if name not in sheet:
        return None
    cells = sheet[name]
    groups = pd.Series(named_groups(list(cells), list(time.astype(str)))[0], sheet.index)
    # Values that come back whole, such as "Cry1 liver", hold no replicate's number.
    if not groups.any() or _is_factor(cells, time, "condition"):
        groups = cells
    if not (refines(groups, factors.values()) and _is_factor(groups, time, "condition")):
        return None
    # Within the fields' groups, a number or letter with one sample at each time is a replicate's.
    words = groups.str.findall(r"[^\W\d_]{2,}").str.join(" ")
    is_single = groups.groupby([groups, time]).size().mean() < 1.5
    if factors and is_single and not refines(words, factors.values()):
        return None
    for factor, levels in factors.items():
        if role(factor) != "split_by" and refines(levels, [groups]):
            groups = groups + "_" + levels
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
