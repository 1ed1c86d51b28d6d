"""Finding each sample's time in whichever fields of an archive's record hold it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.study.names import split_names
from circaflow.study.times import is_schedule, may_be_cycles, other_reading, parse_times, spelling
from circaflow.study.vocabulary import ANOTHER_TIME, whole_words
from circaflow.tables.numbers import is_missing

ALL_CHARACTERISTICS, TIME_ORIGIN = "all_characteristics", "time_from"
NAME_FIELDS = ("title", "source_name", "description", "sample")
ARCHIVE_FIELDS = (
    "organism", "platform", "library_strategy", "library_source", "library_construction", "runs",
    "download_bytes", ALL_CHARACTERISTICS, TIME_ORIGIN,
)  # fmt: skip

_SCALES = {"ZT": whole_words("zt|zeitgeber"), "CT": whole_words("ct|circadian (?:time|hour)s?")}
_ABOUT_TIME = whole_words(r"time\w*|[a-z]*timepoint|hours?|hrs?|tod|tp|circadian phase")
_ABOUT_SAMPLING = whole_words(r"harvest\w*|sacrific\w+|collect\w+|sampl(?:ed|ing)")
# Without the word time, `hr` may be a heart rate, and hours may be those of ventilation.
_IN_HOURS = whole_words(
    r"^time$|^(?:hours?|hrs?$)|tod|time.of.(?:day|death)|clock"
    r"|(?:time|harvest|sacrific|collect|sampl).*(?<![a-z])(?:hours?|hrs?|h)"
)
_OTHER_UNIT = whole_words(r"days|wks?|min(?:ute)?s?|sec(?:ond)?s?|(?<=[(\[])[dms]")


@dataclass(frozen=True)
class _Reading:
    """The times in one field, as text that `parse_times` reads, or else the cells in doubt."""

    field: str
    times: pd.Series
    is_certain: bool

    @property
    def has_scale(self) -> bool:
        return spelling(self.times) == "scale"

    @property
    def hours(self) -> pd.Series:
        return parse_times(self.times)

    @property
    def rank(self) -> tuple[bool, bool, bool, int, int]:
        """Of two fields in ZT, such as the injection's and the harvest's, the finer is the time."""
        hours, is_named = self.hours, _is_about_time(self.field)
        return hours.nunique() > 1, self.has_scale, is_named, hours.count(), hours.nunique()


@dataclass(frozen=True)
class RecordTimes:
    """Each sample's time as text, and the field that gave it. Both are empty where it has none.

    `doubtful` holds a field that looks like a time, if no other gives hours.
    """

    times: pd.Series
    fields: pd.Series
    doubtful: pd.Series | None = None
    conflicts: tuple[str, ...] = ()

    def describe(self) -> str:
        if self.doubtful is not None:
            values = listing(self.doubtful[self.doubtful != ""].unique())
            return f"Times: {self.doubtful.name!r} has {values}, which are not plainly hours."
        counts = self.fields[self.fields != ""].value_counts()
        if counts.empty:
            return "Times: the record gives none."
        origins = " and ".join(f"{field!r} ({count})" for field, count in counts.items())
        hours = np.unique(parse_times(self.times).dropna())
        shown = ", ".join(f"{hour:.4g}" for hour in hours)
        if len(hours) > 13:
            shown = f"{len(hours)} from {hours[0]:.4g} to {hours[-1]:.4g}"
        lines = [f"Times, from {origins}: {shown} h."]
        if len(untimed := self.times.index[self.times == ""]):
            lines.append(f"No time was found for {len(untimed)} samples: {listing(untimed, 4)}.")
        return "\n".join([*lines, *self.conflicts])


def find_times(sheet: pd.DataFrame) -> RecordTimes:
    """Take the surest field's times, and fill its gaps from the others that fit it."""
    fields = sheet.drop(columns=list(ARCHIVE_FIELDS), errors="ignore").assign(sample=sheet.index)
    readings = [reading for name, cells in fields.items() for reading in _read(str(name), cells)]
    certain = sorted((r for r in readings if r.is_certain), key=lambda r: r.rank, reverse=True)
    doubts = [reading for reading in readings if not reading.is_certain]
    times, origins = (pd.Series("", sheet.index, dtype=object) for _ in range(2))
    # One time for all, such as that of a drug's action, does not settle a field that varies.
    if not certain or (doubts and not certain[0].rank[0]):
        doubts.sort(key=lambda reading: reading.field in NAME_FIELDS)
        return RecordTimes(
            times, origins, doubts[0].times.rename(doubts[0].field) if doubts else None
        )
    conflicts = []
    for reading in certain:
        gap = (parse_times(times) - reading.hours).dropna()
        differing = gap.index[np.abs((gap + 12) % 24 - 12) > 0.01]
        is_alike = reading.has_scale == certain[0].has_scale
        if is_alike and 0 < 2 * len(differing) < len(gap):
            conflicts.append(f"Check {listing(differing)}: {reading.field!r} gives another time.")
        joined = times.where(times != "", reading.times)
        fits = 2 * len(differing) < len(gap) if len(gap) else is_alike
        if fits and _is_readable(joined):
            origins[(times == "") & (joined != "")] = reading.field
            times = joined
    if TIME_ORIGIN in sheet:  # its `time` was gathered here before
        origins = origins.where(origins != "time", sheet[TIME_ORIGIN])
    return RecordTimes(times, origins, conflicts=tuple(conflicts))


def _is_about_time(field: str) -> bool:
    is_named = _ABOUT_TIME.search(field) or any(word.search(field) for word in _SCALES.values())
    return bool(is_named) and not ANOTHER_TIME.search(field)


def _is_readable(times: pd.Series) -> bool:
    try:
        return bool(parse_times(times).notna().any())
    except InputError:
        return False


def _read(field: str, cells: pd.Series) -> Iterator[_Reading]:
    cells = cells.where(~cells.map(is_missing).astype(bool), "")
    if not cells.any() or (ANOTHER_TIME.search(field) and spelling(cells) != "scale"):
        return
    if may_be_cycles(field, cells):
        yield _Reading(field, cells, is_certain=False)
    elif _is_about_time(field):
        reading = _whole_cells(field, cells) or _within_cells(field, cells)
        if reading and reading.is_certain:
            yield reading
        elif cells[cells != ""].nunique() > 1:
            yield _Reading(field, cells, is_certain=False)
    elif reading := _within_cells(field, cells):
        may_be_time = field in NAME_FIELDS and _is_labelled(reading.times)
        if _is_a_course(reading) if reading.is_certain else may_be_time:
            yield reading


def _is_a_course(reading: _Reading) -> bool:
    """In a field that is not named for time, 10, 20, 30 may be a dose."""
    is_name = reading.field in NAME_FIELDS or bool(_ABOUT_SAMPLING.search(reading.field))
    has_unit = spelling(reading.times) == "unit"
    return reading.has_scale or (reading.hours.nunique() > 2 and (is_name or has_unit))


def _counts_up(hours: pd.Series) -> bool:
    distinct = np.unique(hours.dropna())
    return bool(len(distinct) < 12 and distinct[0] <= 1 and (np.diff(distinct) == 1).all())


def _is_labelled(points: pd.Series) -> bool:
    """T1 to T6 look like times. The bare numbers in a cohort's titles are those of its people."""
    return spelling(points) == "point" or 3 * points.nunique() <= len(points)


def _whole_cells(field: str, cells: pd.Series) -> _Reading | None:
    """Read a field that is named for time. A few of its cells may say something else."""
    kinds = {cell: spelling(pd.Series([cell])) for cell in cells.unique()}
    times = cells.where(cells.map(kinds).notna(), "")
    if 2 * (times != "").sum() <= (cells != "").sum():
        return None
    scale = next((scale for scale, word in _SCALES.items() if word.search(field)), "")
    if scale:
        times = times.where(times.map(kinds) != "number", scale + times)
    if not _is_readable(times):
        return _Reading(field, cells, is_certain=False)
    kind = spelling(times)
    if kind in ("scale", "unit") or _OTHER_UNIT.search(field):
        return _Reading(field, times, is_certain=kind in ("scale", "unit"))
    hours = parse_times(times)
    are_hours = kind == "number" and bool(_IN_HOURS.search(field)) and not _counts_up(hours)
    are_hours = are_hours and not other_reading(hours)
    return _Reading(field, times, are_hours or is_schedule(hours))


def _within_cells(field: str, cells: pd.Series) -> _Reading | None:
    filled = cells[cells != ""]
    parts = split_names(list(filled)).set_axis(filled.index).reindex(cells.index, fill_value="")
    if "time_point" in parts:
        return _Reading(field, parts["time_point"], is_certain=False)
    if parts["time"].any():
        return _Reading(field, parts["time"], _is_readable(parts["time"]))
    return None
