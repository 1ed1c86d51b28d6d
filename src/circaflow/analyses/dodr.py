"""DODR as a second opinion on changed rhythms, and how far it agrees with LimoRhyde."""

from dataclasses import dataclass

import pandas as pd

from circaflow.analyses.checks import can_be_modelled, needs_condition, needs_recorded_times
from circaflow.analyses.declaration import Analysis, Section, step
from circaflow.results import Dataset, File, stored, table
from circaflow.results.files import FIT
from circaflow.results.parts import load_part, save_part
from circaflow.rhythm.dodr import comparison
from circaflow.rhythm.dodr.design import group_pairs, pair_design
from circaflow.settings import Settings, probability

STATISTICS = stored("dodr_fit", load_part, save_part)
DODR = table("dodr", "gene")
AGREEMENT = table("agreement")
PERMUTATION = table("permutation")
METHOD_COMPARISON = table("method_comparison", "cutoff", folder="results")


@dataclass(frozen=True)
class DodrSettings(Settings):
    dodr_rhythm_cutoff: float = probability(0.1)


@step(STATISTICS, uses_times=True)
def fit_dodr(data: Dataset) -> pd.DataFrame:
    return comparison.fit_dodr(data.study.expression, data.model, data.voom_counts())


@step(DODR, AGREEMENT, reads=[FIT, STATISTICS], settings=[DodrSettings])
def call_dodr(data: Dataset) -> tuple[pd.DataFrame, pd.DataFrame]:
    cutoff = data.settings(DodrSettings).dodr_rhythm_cutoff
    calls = comparison.call_dodr(data[STATISTICS], data[FIT], cutoff)
    return data.outline.gene_table(calls), comparison.agreement(calls)


def _compared(project: Dataset) -> list[File[pd.DataFrame]]:
    return [
        file.of(part.name)
        for analysis, file in (("dodr", AGREEMENT), ("permutation", PERMUTATION))
        for part in project.parts
        if analysis in part.analyses
    ]


@step(METHOD_COMPARISON, reads=_compared, scope="project")
def compare_across_studies(project: Dataset) -> pd.DataFrame:
    agreements, permutations = (
        [part[file] for part in project.parts if file in part] for file in (AGREEMENT, PERMUTATION)
    )
    return comparison.across_studies(agreements, permutations)


def _check(data: Dataset) -> None:
    for pair in group_pairs(data.model):
        pair_design(data.model, pair)
    if not data.model_settings.choices.screens:
        data.settings(DodrSettings).refuse(["dodr_rhythm_cutoff"], "where all genes are compared")


ANALYSIS = Analysis(
    __name__,
    results=[DODR, AGREEMENT, METHOD_COMPARISON],
    needs=["rhythm"],
    checks=[needs_condition, needs_recorded_times, can_be_modelled, _check],
    section=Section("changes", "Changes", '{% include "dodr.html" %}', position=41),
    methods="Differential rhythms were also tested with robust DODR "
    '{{ cite("Thaben and Westermark 2016") }}.',
    citations={
        "Thaben and Westermark 2016": "Thaben PF, Westermark PO (2016). Differential rhythmicity: "
        "detecting altered rhythmicity in biological data. Bioinformatics 32:2800. "
        "doi:10.1093/bioinformatics/btw309",
    },
)
