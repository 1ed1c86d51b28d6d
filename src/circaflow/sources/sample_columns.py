"""Finding each sample's column in a matrix whose names its authors chose."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import pandas as pd

from circaflow.errors import InputError, listing
from circaflow.sources.deposits import KINDS, named_kind
from circaflow.tables.columns import column_key

_MEASURE = r"raw|reads?|counts?|expected|tpm|[fr]pkm|cpm|norm|normali[sz]ed|log2|value"
_FILE_WORD = r"bam|sam|txt|tab|gz|fastq|fq|aligned|sorted(bycoord)?|out|trimmed|genes?|results"
_PREFIX = re.compile(rf"^(.*/(?=[^/]*\.[bs]am$))?(({_MEASURE})[ ._:-]+)*", re.IGNORECASE)
_SUFFIX = re.compile(
    rf"(_S\d+_L\d{{3}}(_R\d)?(_001)?| ?\(({_MEASURE})\)|[ ._:-]+({_MEASURE}|{_FILE_WORD}))*$",
    re.IGNORECASE,
)


def sample_aliases(sheet: pd.DataFrame) -> dict[str, list[str]]:
    """Return the names under which samples may appear, for each field that tells them apart."""
    fields = {"sample": sheet.index.to_series(), **dict(sheet.astype(str).items())}
    if "description" in fields:
        # It joins several lines, of which one is often "Library name: ...".
        lines = fields["description"].str.split("; ", expand=True).fillna("")
        for number, line in enumerate(lines.columns, start=1):
            fields[f"description, line {number}"] = lines[line].str.replace(r".*: ", "", regex=True)
    return {field: list(names) for field, names in fields.items() if names.is_unique}


def match_columns(
    columns: Sequence[str], aliases: Mapping[str, list[str]], wanted: str, source: object
) -> tuple[dict[str, str], str]:
    """Return the column of each sample that has one, and the kind of values that they name.

    A column is the sample's if its name holds the sample's GEO accession, or equals one of the
    sample's fields but for case, punctuation and an affix such as `.raw`. One field must serve
    for all. Where a sample has several columns, the `wanted` kind is taken, or else the best.
    """
    stems: dict[str, dict[str, str]] = defaultdict(dict)
    for column in columns:
        prefix = _PREFIX.match(column)[0]  # type: ignore[index]
        stem = _SUFFIX.sub("", column.removeprefix(prefix), count=1)
        affixes = prefix.rpartition("/")[2] + column[len(prefix) + len(stem) :]
        stems[named_kind(affixes)][column] = stem
    kinds = sorted(stems, key=lambda kind: (kind != wanted, KINDS.index(kind)))
    views = [(kind, stems[kind]) for kind in kinds]
    views.append(("", {column: column for column in columns}))
    for cut in list(re.finditer(r"[ ._-](?=\D*$)", columns[0]))[-3:]:
        ending = columns[0][cut.start() :]
        if all(column.endswith(ending) for column in columns):
            views.append(("", {column: column.removesuffix(ending) for column in columns}))
    matches = [(_by_best_field(names, aliases, source), kind) for kind, names in views]
    return max(matches, key=lambda match: len(match[0]))


def _by_best_field(
    stems: Mapping[str, str], aliases: Mapping[str, list[str]], source: object
) -> dict[str, str]:
    by_key = defaultdict(list)
    for column, stem in stems.items():
        # R puts an X before a name that starts with a digit.
        keys = {column_key(stem), column_key(re.sub(r"^X(?=\d)", "", stem))}
        for key in keys | set(re.findall(r"gsm\d+", stem.lower())):
            by_key[key].append(column)
    found: dict[str, dict[str, str]] = {}
    for field, names in aliases.items():
        own = {}
        for sample, name in zip(aliases["sample"], names, strict=True):
            alike = [c for c in by_key.get(column_key(name), []) if _agree(name, stems[c])]
            alike = [column for column in alike if stems[column] == name] or alike
            if len(alike) == 1:
                own[sample] = alike[0]
        found[field] = own if len(set(own.values())) == len(own) else {}
    most = max(map(len, found.values()))
    best = {field: own for field, own in found.items() if len(own) == most}
    first = next(iter(best.values()))
    if "sample" not in best and any(own != first for own in best.values()):
        raise InputError(
            f"The fields {listing(best)} all name columns of {source}, but disagree on which "
            "is whose. Download the matrix and give it as `expression`."
        )
    return best.get("sample", first)


def _agree(name: str, column: str) -> bool:
    """Punctuation matters between numbers (ZT1_2, ZT12) and in genotypes (+/+, -/-)."""
    if re.fullmatch(r"GSM\d+", name):
        return True
    numbers = [re.findall(r"\d+", text) for text in (name, column)]
    alleles = [re.findall(r"[+-]/[+-]", text) for text in (name, column)]
    return numbers[0] == numbers[1] and (alleles[0] == alleles[1] or not all(alleles))
