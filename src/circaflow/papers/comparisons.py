"""Two comparisons that only figures need. They run in rules of their own, before any drawing."""

from typing import Any

import pandas as pd

from circaflow import ordering
from circaflow.analyses.declaration import step
from circaflow.annotation import main_names
from circaflow.errors import InputError
from circaflow.evaluation.error_rates import SCENARIOS, discoveries
from circaflow.notes import collected_notes, note
from circaflow.ordering.atlas import cycling_tissues
from circaflow.ordering.settings import OrderingOptions, OrderingSettings
from circaflow.presets import PRESETS
from circaflow.progress import progress
from circaflow.results import Dataset, table
from circaflow.study import Study
from circaflow.study.times import required_hours
from circaflow.study.variables import read_variable

_WIDELY_CYCLING = 0.75
_CYCLOPS_OPTIONS = ("variation", "starts", "shuffles")


def preset_errors(runs: int, genes: int, seed: int) -> pd.DataFrame:
    """Each preset's true and false calls in every scenario, on the same simulated studies."""
    seeds = range(seed, seed + runs)
    return pd.concat(
        discoveries(scenario, preset, seeds, genes=genes)
        for scenario in SCENARIOS
        for preset in PRESETS
    )


@step(table("tissue_orderings"), settings=[OrderingSettings])
def order_tissues(data: Dataset) -> pd.DataFrame:
    options = data.settings(OrderingSettings).ordering
    return tissue_orderings(data.study, options, data.model_settings.seed)


def tissue_orderings(study: Study, own: OrderingOptions, seed: int) -> pd.DataFrame:
    """Order each tissue of a timed atlas four ways (Anafi et al. 2017, Fig. S2).

    CYCLOPS takes all genes, those that cycle in the tissue itself, and those that cycle in over
    75% of the others. The clock model's prior comes from the other tissues, because the built-in
    one has seen this atlas. Only the tissue's own list depends on the times that are predicted.
    """
    samples, symbols = study.samples, study.genes["symbol"]
    column = own.tissue or "tissue"
    tissue = read_variable(samples, column, "ordering > tissue", (), [column])
    if tissue.nunique() < 2:
        raise InputError(f"The column {column!r} holds one tissue, and this needs several.")
    hours = pd.Series(required_hours(samples["time"]), samples.index)
    cycles = cycling_tissues(study.expression, hours, tissue)
    names = main_names(study.expression.index, symbols)
    options = {key: value for key, value in own.given().items() if key in _CYCLOPS_OPTIONS}
    common: dict[str, Any] = {"symbols": symbols, "seed": seed}

    def ordered(name: str, genes: str) -> ordering.Ordering:
        inside, outside = (study.expression.loc[:, (tissue == name) == side] for side in (1, 0))
        if genes == "clock":
            others = outside.columns
            prior = ordering.derive_prior(outside, hours[others], tissue[others], symbols=symbols)
            return ordering.order(inside, prior=prior, **common)
        elsewhere = cycles.drop(columns=name).mean(axis=1) > _WIDELY_CYCLING
        lists = {"all": "all", "own": names[cycles[name]], "shared": names[elsewhere]}
        return ordering.cyclops(inside, seeds=lists[genes], **options, **common)

    tables = []
    for name in progress(list(cycles), "Ordering tissues"):
        for genes in ("all", "own", "shared", "clock"):
            try:
                with collected_notes(silent=True):
                    result = ordered(name, genes)
            except InputError as error:
                note(f"{name} is not ordered on the genes {genes!r}. {error}")
                continue
            phase = result.phases["phase"]
            time = hours[phase.index] % 24
            figures = ordering.accuracy(phase, time, seed)
            columns = {"tissue": name, "genes": genes, "sample": phase.index, "time": time}
            columns |= {"aligned_phase": ordering.aligned(phase, time), "verdict": result.verdict}
            kept = ("median_error", "chance_error", "circular_correlation")
            tables.append(pd.DataFrame(columns | {key: figures[key] for key in kept}))
    if not tables:
        raise InputError("No tissue has enough samples and genes to be ordered.")
    return pd.concat(tables, ignore_index=True)
