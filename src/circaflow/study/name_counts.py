"""The numbers and letters that count up in a set of sample names, and what each seems to count."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from circaflow.study.controls import control_score
from circaflow.study.name_ids import CUT, GONE, LABELS, Field, stem_of, tidied

_LETTER = r"[^\W\d_]"
# What may count: a number, a lone letter, or a word's last capital.
_MARK = re.compile(
    rf"\d+|(?<!{_LETTER})(?:III?|IV|[A-Za-z])(?!{_LETTER})|(?<={_LETTER}{{2}})[A-H](?![^\W_])"
)
_UNIT = re.compile(rf"(?![a-d](?!{_LETTER})){_LETTER}", re.IGNORECASE)
_IN_GENE_NAME = re.compile(r".*(?:per|cry|bmal|dec|nr1d)", re.IGNORECASE)
_ROMAN = ("i", "ii", "iii", "iv", "v")
_MOST_NUMBERED_GROUPS = 5


@dataclass(frozen=True)
class Count:
    """Marks that run 1, 2, 3 or A, B, C, and so number either replicates or groups."""

    field: Field
    is_everywhere: bool

    @property
    def is_in_word(self) -> bool:
        return _is_in_word(self.field)

    @property
    def values(self) -> set[str]:
        return {match[0].lower() for match in self.field.values()}

    @property
    def stems(self) -> set[str]:
        return set(map(stem_of, self.field.values()))

    @property
    def are_letters(self) -> bool:
        return min(self.values).isalpha()

    @property
    def is_only_one(self) -> bool:
        """As the 1 and 001 that end the names of all first reads."""
        return self.is_everywhere and _ordinals(self.values) == {1}

    @property
    def follows_control(self) -> bool:
        return _names_control(self.stems)

    def precedes(self, sign: str) -> bool:
        return all(sign in match.string[match.end() :] for match in self.field.values())

    @property
    def looks_like_replicates(self) -> bool:
        """ZT4_1, WT1, or KO1 beside HET1, unlike A_ZT4, sh1, 1dpi or one group's KO_1_ZT4."""
        if self.are_letters and not {"a", "i"} & self.values:
            return False
        if not self.is_in_word:
            return not self.precedes(CUT) or (self.is_everywhere and not self.are_letters)
        if any(map(_has_unit, self.field.values())):
            return False
        if self.follows_control:
            return True
        if not self.is_everywhere:
            return False
        is_from_one = bool({"1", "01", "a"} & self.values)
        return (is_from_one and len(self.stems) > 1) or len(self.values) > _MOST_NUMBERED_GROUPS

    @property
    def looks_like_groups(self) -> bool:
        """Beside replicates: sh1_ZT4_1, A_ZT4_1 and ZT4_A_rep1, unlike WT1_ZT4_1 or ZT4_A_1."""
        if self.follows_control:
            return self.are_letters
        if self.is_in_word or not self.is_everywhere:
            return True
        if not self.are_letters:
            return not {stem.lower() for stem in self.stems} <= {"", "d", *LABELS}
        starts_id = all(match.string.startswith(GONE, match.end()) for match in self.field.values())
        return not starts_id and (self.precedes(CUT) or self.precedes(GONE))


def find_counts(rests: list[str]) -> list[Count]:
    """The counts in the order of their claim to number the replicates."""
    # Names that differ only in their marks are compared, so the 1 of Bmal1 is never a count.
    families: dict[str, list[int]] = defaultdict(list)
    for index, rest in enumerate(rests):
        families[tidied(_MARK.sub(GONE, rest)).casefold()].append(index)
    fields: dict[tuple[bool, bool, int], Field] = defaultdict(dict)
    lined_up = [(_columns(members, rests), len(members)) for members in families.values()]
    # Where there are a WT1 and a WT8, the animals of all groups have such numbers.
    stems = {_numbered_stem(column) for columns, _ in lined_up for column in columns}
    numbers_animals = _names_control(stems)
    for columns, members in lined_up:
        seen: Counter[tuple[bool, bool]] = Counter()
        for column in columns:
            if _IN_GENE_NAME.fullmatch(stem_of(next(iter(column.values())))):
                continue
            if _is_count(column, members) or (numbers_animals and _numbered_stem(column)):
                kind = _is_in_word(column), _is_constant(column, members)
                fields[*kind, seen[kind]] |= column
                seen[kind] += 1
    samples = len(list(filter(None, rests)))
    counts = [Count(fields[key], len(fields[key]) == samples) for key in sorted(fields)]
    return sorted(counts, key=lambda count: (count.is_in_word, not count.follows_control))


def _columns(members: list[int], rests: list[str]) -> list[Field]:
    """Line up the marks of one family's names. The last come first."""
    columns: dict[tuple[bool, bool, int], Field] = defaultdict(dict)
    for index in members:
        seen: Counter[tuple[bool, bool]] = Counter()
        for match in _MARK.finditer(rests[index]):
            kind = match.start() > rests[index].find(CUT), match[0].isalpha()
            columns[*kind, seen[kind]][index] = match
            seen[kind] += 1
    return sorted(columns.values(), key=lambda marks: -max(map(re.Match.start, marks.values())))


def _names_control(stems: Iterable[str]) -> bool:
    return any(control_score(stem) > 1 for stem in stems)


def _numbered_stem(column: Field) -> str:
    """The word that a varying number ends, if any."""
    match, *others = column.values()
    is_varied = any(other[0] != match[0] for other in others)
    return stem_of(match) if is_varied and match[0].isdecimal() and not _has_unit(match) else ""


def _is_constant(column: Field, members: int) -> bool:
    return len(column) == members and len({match[0] for match in column.values()}) == 1


def _is_in_word(column: Field) -> bool:
    """KO1, WTA, 1dpi and 2h are words. R1 and 1a are two marks each."""
    match = next(iter(column.values()))
    return bool(re.search(rf"{_LETTER}.|.{_LETTER}", stem_of(match))) or _has_unit(match)


def _has_unit(match: re.Match[str]) -> bool:
    return bool(_UNIT.match(match.string, match.end()))


def _is_count(column: Field, members: int) -> bool:
    """Unlike doses or sexes. A name that lacks the mark is the first."""
    values = {match[0].lower() for match in column.values()}
    numbers = _ordinals(values) | ({1} if len(column) < members else set())
    if len(numbers) == 1:
        most = 1 if min(values).isalpha() else _MOST_NUMBERED_GROUPS
        return 1 <= min(numbers) <= most and not _is_in_word(column)
    are_close = max(numbers) - min(numbers) < (1.5 if min(values).isalpha() else 2) * len(numbers)
    return are_close or len(numbers) > _MOST_NUMBERED_GROUPS


def _ordinals(values: Iterable[str]) -> set[int]:
    if "ii" in values:
        return {_ROMAN.index(value) + 1 if value in _ROMAN else 0 for value in values}
    return {
        int(value[:9]) if value.isdecimal() else ord(value[0]) - ord("a") + 1 for value in values
    }
