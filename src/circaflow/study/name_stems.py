"""Sample names without what programs added to them, and with fractions of hours in one piece."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from circaflow.study.times import is_schedule

_LONGEST_NAME = 200
# What aligners, scanners and spectrometers add to a sample's name.
_FILE_ENDING = re.compile(
    r"(?:(?:[._]?(?:aligned|sorted(?:bycoord)?|(?:mark|de|rm)dup)|\.out)*\.[bs]am"
    r"|[._]?readspergene.out.tab|\.genes.results"
    r"|\.(?:cel|sf|tsv|txt|h5|raw|mzml|f(?:ast)?q))(?:\.gz)?$",
    re.IGNORECASE,
)
_OFFSET = re.compile(r"(?<=[A-Za-z])[-+]\d+")
_HOUR_AND_MINUTE = re.compile(r"(?<!\d)(\d\d?)(?:h[ _]?|[._])(00?|30)(?:m(?:in)?)?(?![^\W_])")


def stems(names: Sequence[str]) -> list[str]:
    bare = [name[-_LONGEST_NAME:] for name in without_paths(names)]
    return _with_halves(_with_minutes(_with_signs(_without_r_marks(bare))))


def without_paths(names: Sequence[str], is_shortest: bool = False) -> list[str]:
    """Of names that are files, keep the parts that differ, or else the last that tell them apart.

    >>> names = ["Chr", "star/WT/a/Aligned.out.bam", "star/KO/b/Aligned.out.bam"]
    >>> without_paths(names), without_paths(names, is_shortest=True)
    (['Chr', 'WT_a', 'KO_b'], ['Chr', 'a', 'b'])
    """
    paths = {
        name: re.split(r"[/\\](?![+-])", name[: ending.start()])[::-1]  # not within Bmal1-/-
        for name in names
        if (ending := _FILE_ENDING.search(name, max(0, len(name) - _LONGEST_NAME)))
    }
    kept = [""] * len(paths)
    for parts in zip_longest(*paths.values(), fillvalue=""):
        pairs = list(zip(parts, kept, strict=True))
        if len(set(parts)) == 1 and (len(paths) > 1 or any(kept)):
            continue
        if all(part in own or own in part for part, own in pairs):  # as in WT_1/WT_1.bam
            kept = [max(pair, key=len) for pair in pairs]
        else:
            kept = [f"{part}_{own}".strip("_") for part, own in pairs]
        if is_shortest and len(set(kept) - {""}) == len(paths):
            break
    short = dict(zip(paths, kept, strict=True))
    return [short.get(name, name) for name in names]


def _with_signs(names: list[str]) -> list[str]:
    """Beside DLMO+4, the dash of DLMO-4 is a minus sign, if that spaces the samples evenly."""
    offsets = [match[0] for name in names if (match := _OFFSET.search(name))]
    if {offset[0] for offset in offsets} != {"-", "+"} or not is_schedule(map(float, offsets)):
        return names
    return [_OFFSET.sub(lambda match: f"_{int(match[0])}", name, count=1) for name in names]


def _with_minutes(names: list[str]) -> list[str]:
    """1h30m, ZT1.30 and ZT1_30 are 1:30, if that spaces the samples evenly."""
    found = [_HOUR_AND_MINUTE.search(name) for name in names]
    hours = [int(match[1]) + int(match[2]) / 60 for match in found if match]
    if len(hours) < len(names) or not is_schedule(hours) or all(hour % 1 == 0 for hour in hours):
        return names
    return [_HOUR_AND_MINUTE.sub(lambda m: f"{m[1]}:{m[2]:0>2}", name, count=1) for name in names]


def _with_halves(names: list[str]) -> list[str]:
    """ZT4_5 is ZT4.5, as janitor writes it, if that leaves every name with as many numbers."""
    halved = [re.sub(r"(?<=\d)_5(?=h|[\W_]|$)", ".5", name, count=1) for name in names]
    if halved == names:
        return names
    return halved if len({len(re.findall(r"\d+(?:\.5)?", name)) for name in halved}) == 1 else names


def _without_r_marks(names: list[str]) -> list[str]:
    """R puts an X before a number, and makes repeated names unique as ZT4.1 or ZT4...7."""
    unmarked = [re.sub(r"^X(?=\d)", "", name) for name in names]
    if 2 * sum(map(str.__ne__, names, unmarked)) > len(names):
        names = unmarked
    names = [re.sub(r"\.{3}(\d+)$", r"_rep\1", name) for name in names]
    present, renamed = set(names), []
    for name in names:
        stem, _, suffix = name.rpartition(".")
        counts_up = re.fullmatch(r"[1-9]\d?", suffix) and all(
            f"{stem}.{number}" in present for number in range(1, int(suffix))
        )
        is_repeat = counts_up and {stem, f"{stem}.2"} & present
        renamed.append(f"{stem}_rep{suffix}" if is_repeat else name)
    # Among measured times such as ZT3.7, the same endings are tenths of an hour.
    has_tenths = any(re.search(r"\d\.[1-46-9]$", name) for name in renamed)
    return names if has_tenths else renamed
