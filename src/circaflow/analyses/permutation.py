"""False calls of LimoRhyde and of DODR, counted on shuffled condition labels."""

from dataclasses import dataclass

import pandas as pd

from circaflow.analyses.declaration import Analysis, Section, step
from circaflow.analyses.dodr import AGREEMENT, PERMUTATION, DodrSettings
from circaflow.results import Dataset, File, stored, table
from circaflow.results.files import FIT
from circaflow.results.parts import batch_names, batch_numbers, load_part, save_part
from circaflow.rhythm.dodr.comparison import compared_genes
from circaflow.rhythm.dodr.design import group_pairs
from circaflow.rhythm.dodr.permutation import permutation_counts, permutation_summary
from circaflow.rhythm.dodr.shuffling import exchangeable_series
from circaflow.settings import Settings, setting

COUNTS = stored("permutations/{batch}", load_part, save_part)
_SHUFFLES_PER_JOB = 13


@dataclass(frozen=True)
class PermutationSettings(Settings):
    permutations: int = setting(50, minimum=1, maximum=10_000)


@step(COUNTS, reads=[FIT], settings=[DodrSettings], uses_times=True)
def permute_labels(data: Dataset) -> pd.DataFrame:
    is_compared = compared_genes(data[FIT], data.settings(DodrSettings).dodr_rhythm_cutoff)
    numbers, counts = batch_numbers(str(data.batch)), data.voom_counts()
    return permutation_counts(data.study.expression, data.model, is_compared, numbers, counts)


def _batches(data: Dataset) -> list[File[pd.DataFrame]]:
    names = batch_names(data.settings(PermutationSettings).permutations, _SHUFFLES_PER_JOB)
    return [COUNTS.of(data.name, name) for name in names]


@step(
    PERMUTATION,
    table("permutation_counts"),
    reads=lambda data: [AGREEMENT, *_batches(data)],
    settings=[PermutationSettings],
)
def summarise_permutations(data: Dataset) -> tuple[pd.DataFrame, pd.DataFrame]:
    counts = pd.concat([data[batch] for batch in _batches(data)], ignore_index=True)
    return permutation_summary(counts, data[AGREEMENT]), counts


def _check(data: Dataset) -> None:
    for pair in group_pairs(data.model):
        exchangeable_series(data.model, pair)


ANALYSIS = Analysis(
    __name__,
    results=summarise_permutations.writes,
    needs=["dodr"],
    checks=[_check],
    section=Section("changes", "Changes", '{% include "permutation.html" %}', position=42),
    methods="False calls were counted in {{ settings.permutations }} shuffles of the condition "
    "labels.",
)
