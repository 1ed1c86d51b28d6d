"""Choosing, by their names alone, the files in which a study's authors deposited their values."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import unquote, urlsplit

from circaflow.sources.catalogue import DataFile, Sample

# Best first. Counts keep each value's precision, and a name that says nothing may hold anything.
KINDS = ("counts", "tpm", "normalised", "")
_KIND_WORDS = {
    "tpm": r"tpm",
    "normalised": r"[fr]pkm|cpm|(?<![a-z])rpm|(?<!un)(?<!non)(?<!non[-_])norm(?!al(?!i))"
    r"|(?<![a-z])(vst|rlog|log2?|tmm)(?![a-z])",
    "counts": r"count|reads|(?<![a-z])raw|htseq",
}
_TABLE = re.compile(r"\.(txt|tsv|csv|tab|xlsx?|counts?|results)(\.gz)?$", re.IGNORECASE)
_NOT_GENE_VALUES = re.compile(
    r"filelist|readme|meta_?data|sample_?(info|sheet)|barcodes|features\.|peaks"
    r"|isoform|transcript(?!om)|junction|abundance\.tsv|diff(erential|exp|\b)|jtk|metacycle"
    r"|(?<![a-z])degs?(?![a-z])",
    re.IGNORECASE,
)


def file_name(link: str) -> str:
    return unquote(urlsplit(link).path.rpartition("/")[2])


def named_kind(name: str) -> str:
    """Return the kind of values that a file's or a column's name speaks of.

    Examples
    --------
    >>> [named_kind(name) for name in ("raw_counts", "normalized_counts", "TPM", "normal_liver")]
    ['counts', 'normalised', 'tpm', '']
    """
    return next((kind for kind, words in _KIND_WORDS.items() if re.search(words, name, re.I)), "")


def _rank(file: DataFile) -> tuple[int, bool, bool]:
    name = file_name(file.location)
    return KINDS.index(named_kind(name)), "intron" in name.lower(), "exon" in name.lower()


def _best(files: Iterable[DataFile]) -> list[DataFile]:
    named = [(file, file_name(file.location)) for file in files]
    tables = [f for f, name in named if _TABLE.search(name) and not _NOT_GENE_VALUES.search(name)]
    best = min(map(_rank, tables), default=None)
    return [file for file in tables if _rank(file) == best]


def choose_deposits(
    offered: Iterable[DataFile], samples: Mapping[str, Sample]
) -> tuple[list[DataFile], dict[str, DataFile]]:
    """Return the matrices that may hold the samples, or else each sample's own file."""
    matrices = _best(offered)
    own = {name: _best(sample.deposits) for name, sample in samples.items()}
    files = {name: best[0] for name, best in own.items() if len(best) == 1}
    ranks = set(map(_rank, files.values()))
    is_one_each = len({file.location for file in files.values()}) == len(samples)
    if is_one_each and len(ranks) == 1 and not (matrices and _rank(matrices[0]) < min(ranks)):
        return [], files
    # A sample's record may name the matrix that holds it, which spares the others' download.
    named = [[file for file in matrices if file in best] for best in own.values()]
    if all(named):
        matrices = [file for file in matrices if any(file in some for some in named)]
    return matrices, {}
