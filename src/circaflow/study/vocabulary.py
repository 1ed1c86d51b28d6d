"""What people call the columns and rows that hold no expression."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from circaflow.study.times import MINUTES, OTHER_UNIT, is_schedule, spelling
from circaflow.tables.columns import column_key

SAMPLE_COLUMNS = ("sample", "sample_id", "sample_name", "samples")
TIME_COLUMNS = (
    "time", "time_h", "time_hr", "time_hrs", "time_hours", "zt", "ct", "zeitgeber_time",
    "circadian_time", "time_zt", "time_ct", "zt_h", "ct_h", "zt_time", "time_of_day", "hour",
    "hours",
)  # fmt: skip
MINUTE_COLUMNS = ("time_min", "time_minutes", "minutes")
# Their numbers may be hours, or may only count the times.
TIME_POINT_COLUMNS = ("time_point", "time_points", "time_point_h", "tp", "times")
CONDITION_COLUMNS = ("condition", "group", "genotype", "treatment", "diet")
SUBJECT_COLUMNS = ("subject", "subject_id", "donor", "donor_id", "patient", "participant")
GENE_COLUMNS = ("gene", "gene_id", "id", "ensembl", "ensembl_gene_id", "entrez", "column_1")
SYMBOL_COLUMNS = (
    "symbol", "gene_symbol", "gene_name", "external_gene_name", "gene_symbols", "feature_name",
    "name", "gene_names", "hgnc_symbol", "mgi_symbol", "gene_short_name", "associated_gene_name",
    "pg_genes", "genes", "gene",
)  # fmt: skip
FEATURE_COLUMNS = (
    "gene", "gene_id", "target", "target_name", "probe", "id_ref", "feature", "protein",
    "transcript", "assay", "detector", "primer", "primers", "primer_pair", "amplicon",
    "variable", "ensembl", *SYMBOL_COLUMNS,
)  # fmt: skip
_OTHER_DESCRIPTIONS = (
    "batch", "replicate", "rep", "bio_rep", "biological_replicate", "sex", "age", "day", "pmi",
    "subject", "donor", "patient", "mouse", "animal", "mouse_id", "animal_id", "subject_id",
    "tissue", "time_of_death", "weight", "body_weight", "bmi", "rin", "cage",
)  # fmt: skip

# Lengths of time that are not the time of sampling.
OTHER_LENGTHS = (
    r"survival|follow\w*|post.?mortem|pmi|isch\w+|duration|age|storage|relapse|recurrence|os"
    r"|[pdr]f[is]|diagnosis|fixation|interval|sleep time|unit|years?|months?|weeks?|weight"
)
# These are spelled like genes of the fly and others, so only their values tell.
_ALSO_GENES = {"ct", "Ct", "Rep", "REP", "Pmi", "Tp", "TP", "rin", "Rin"}
_FEWEST_HOURS = 8  # fewer counts could be evenly spaced by chance

_TIME_KEYS = set(map(column_key, (*TIME_COLUMNS, *MINUTE_COLUMNS, *TIME_POINT_COLUMNS)))
_OTHER_KEYS = set(map(column_key, (*SAMPLE_COLUMNS, *CONDITION_COLUMNS, *_OTHER_DESCRIPTIONS)))
_FEATURE_KEYS = set(map(column_key, FEATURE_COLUMNS))


def whole_words(choices: str) -> re.Pattern[str]:
    """Whole words, also within ZeitgeberTime."""
    edge = r"(?-i:(?<=[a-z])(?=[A-Z]))"
    return re.compile(rf"(?:(?<![a-z])|{edge})(?:{choices})(?:(?![a-z])|{edge})", re.IGNORECASE)


ANOTHER_TIME = whole_words(OTHER_LENGTHS)


def names_time(label: str) -> bool:
    return column_key(label) in _TIME_KEYS


def has_scale(cells: pd.Series) -> bool:
    """Whether a column of times is in ZT or CT, by its name or its cells."""
    if whole_words("zt|ct").search(str(cells.name)):
        return True
    has_letters = re.search("[A-Za-z]", "".join(map(str, cells.to_numpy())))  # or spare the parsing
    return bool(has_letters) and spelling(cells) == "scale"


def names_other_unit(label: str) -> bool:
    """Whether the numbers under this name are days, minutes, doses or the like."""
    return bool(re.search(rf"(?<![a-z])(?:{OTHER_UNIT}|{MINUTES})(?![a-z])", label, re.IGNORECASE))


def names_genes(label: str) -> bool:
    return column_key(label) in _FEATURE_KEYS


def describes_samples(label: str) -> bool:
    """Whether a column with this name tells of samples, in a table whose genes are in rows."""
    return names_time(label) or column_key(label) in _OTHER_KEYS


def is_description(label: str, cells: Iterable[object]) -> bool:
    """Whether a row or column of numbers among the genes is none."""
    return _is_design(cells) if label in _ALSO_GENES else describes_samples(label)


def is_header_row(label: str, cells: Iterable[object]) -> bool:
    """At the top of a matrix, CYCLOPS 2 marks covariates as discrete or continuous."""
    return is_description(label, cells) or names_genes(label) or bool(re.search(r"\w_[CD]$", label))


def are_hours(cells: Iterable[object]) -> bool:
    """A schedule in which every time has about as many samples, unlike a gene's low counts."""
    numbers = pd.to_numeric(pd.Series(list(cells)), errors="coerce")
    if len(numbers) < _FEWEST_HOURS or numbers.isna().any():
        return False
    counts = numbers.value_counts()
    return is_schedule(counts.index) and counts.max() <= 2 * counts.min()


def _is_design(cells: Iterable[object]) -> bool:
    """A schedule, a count from 1, or values that are each repeated equally often."""
    counts = pd.to_numeric(pd.Series(list(cells)), errors="coerce").value_counts().sort_index()
    if len(counts) < 2:
        return False
    is_even = counts.max() == counts.min()
    is_count = set(np.diff(counts.index)) == {1} and (counts.index[0] == 1 or is_even)
    is_balanced = is_even and len(counts) > 3 and counts.min() > 1
    return bool(is_count or is_balanced or is_schedule(counts.index))
