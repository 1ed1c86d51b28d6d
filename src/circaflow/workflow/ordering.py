"""The ordering rules' work: from a study, its settings and its files to the library's calls."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from circaflow import ordering
from circaflow.annotation import read_gene_list
from circaflow.errors import InputError, listing
from circaflow.internal_time import (
    condition_groups,
    fit_protected,
    fit_published,
    ordering_covariates,
)
from circaflow.notes import collected_notes, note
from circaflow.ordering import atlas
from circaflow.ordering.agreement import FEWEST_TIMES
from circaflow.ordering.result import require_ordered
from circaflow.rhythm.fitting import RhythmFit
from circaflow.rhythm.settings import ModelSettings
from circaflow.study import Study
from circaflow.study.frames import required_hours
from circaflow.study.variables import read_variable
from circaflow.tables import read_table
from circaflow.workflow.config import Settings

Files = Mapping[str, str]

_BUILT_ON_PHASES = (
    *("rhythm.tsv", "differential_rhythm.tsv", "differential_expression.tsv"),
    *("phase_model.npz", "peak_agreement.tsv", "peak_agreement.json"),
)


def order_study(study: Study, settings: Settings, files: Files) -> ordering.Ordering:
    """Run the method that `ordering_settings` chose."""
    design = ModelSettings.from_config(settings)
    common: dict[str, Any] = {"symbols": study.genes["symbol"], "seed": settings["seed"]}
    expression, samples = study.expression, study.samples
    if settings["method"] == "model":
        return ordering.place(ordering.load_model(files["model"]), expression, samples, **common)
    if settings["method"] == "clock":
        common["prior"] = _prior(files)
        result = ordering.order(
            expression, samples, **common, **ordering_covariates(samples, design)
        )
        grouping = condition_groups(samples, design)
        return _with_groups(result, study, grouping[0], design, common) if grouping else result
    if design.covariates or design.rhythm_covariates or design.subject:
        note("CYCLOPS takes no covariates and no subjects, so they are ignored.")
    common |= _cyclops_options(settings, files)
    if grouping := condition_groups(samples, design):
        return ordering.cyclops_by_group(expression, *grouping, samples, **common)
    return ordering.cyclops(expression, samples, **common)


def _with_groups(
    result: ordering.Ordering,
    study: Study,
    groups: pd.Series,
    design: ModelSettings,
    options: Settings,
) -> ordering.Ordering:
    """Add each condition's verdict on its own, as one group's clock can carry a whole cohort's."""
    verdicts = {}
    for name, members in groups.groupby(groups):
        samples = study.samples.loc[members.index].assign(time=float("nan"))
        # The conditions are constant here, and a subject may have just one sample.
        roles = ordering_covariates(samples, design)
        roles["covariates"] = [c for c in roles["covariates"] if samples[c].nunique() > 1]
        with suppress(InputError):  # too few samples, or clock genes that do not vary
            alone = ordering.order(study.expression[members.index], samples, **options, **roles)
            verdicts[name] = {"verdict": alone.verdict} | alone.quality
    failed = [name for name, group in verdicts.items() if group["verdict"] != "ordered"]
    if failed and result.is_ordered:
        note(
            f"The group {listing(failed)} cannot be ordered on its own. Its phases borrow the "
            "others' clock, and a rhythm lost there may only reflect their larger error."
        )
    phases, quality = result.phases.assign(group=groups), result.quality | {"groups": verdicts}
    return replace(result, phases=phases, quality=quality)


def _prior(files: Files) -> pd.DataFrame | None:
    return ordering.read_prior(files["prior"]) if "prior" in files else None


def _cyclops_options(settings: Settings, files: Files) -> dict[str, Any]:
    options = dict(settings["options"])
    if options.pop("seed_file", None):
        options["seeds"] = read_gene_list(files["seed_file"])
    return options


def accuracy_table(result: ordering.Ordering) -> pd.DataFrame:
    """One row, or just a header where too few samples have a recorded time."""
    if "accuracy" not in result.quality:
        return pd.DataFrame(columns=["method", "timed_samples", "median_error"])
    return pd.DataFrame([{"method": result.method} | result.quality["accuracy"]])


def withdraw_results(folder: Path) -> None:
    """Remove what an earlier run built on an ordering that has now failed."""
    for name in _BUILT_ON_PHASES:
        (folder / name).unlink(missing_ok=True)


def fit_on_phases(
    study: Study, settings: Settings, files: Files, counts: pd.DataFrame | None
) -> RhythmFit:
    """Fit rhythms on the phases of ``phases.tsv``, if ``ordering.json`` vouches for them."""
    summary = json.loads(Path(files["summary"]).read_text("utf-8"))
    require_ordered(summary["verdict"], summary["reasons"])
    design = ModelSettings.from_config(settings)
    # The table's rows are the study's samples, in order.
    phase = read_table(files["phases"], ["phase"])["phase"].astype(float)
    arguments = study.expression, study.samples, phase.set_axis(study.samples.index), design
    if summary["method"] == "model":
        raise InputError("Samples that a saved model placed get no gene tables. Remove `model`.")
    if summary["method"] == "cyclops":
        return fit_published(*arguments)
    return fit_protected(*arguments, study.genes["symbol"], _prior(files), counts)


def read_peaks(path: str) -> pd.DataFrame:
    """Read what `peak_agreement` needs of a rhythm table: with conditions, the reference's peak."""
    table = read_table(path, ["gene"]).set_index("gene")
    peak = next(column for column in table if column.startswith("peak_time"))
    numbers = table[["p", peak]].apply(pd.to_numeric).set_axis(["p", "peak_time"], axis=1)
    significant = table["significant"].str.casefold() == "true"
    return numbers.assign(symbol=table["symbol"], significant=significant)


def size_table(study: Study, settings: Settings, files: Files) -> pd.DataFrame:
    """Both methods' errors on random subsets of a timed study."""
    time, symbols = study.samples["time"], study.genes["symbol"]
    if time.count() < 2 * FEWEST_TIMES:
        raise InputError(f"Accuracy by size needs {2 * FEWEST_TIMES} samples with a `time`.")
    options = {} if settings["method"] != "cyclops" else _cyclops_options(settings, files)
    options |= {"symbols": symbols, "shuffles": 0, "seed": settings["seed"]}
    prior = _prior(files)
    methods = {
        "clock": lambda part: ordering.order(part, symbols=symbols, prior=prior).phases["phase"],
        "cyclops": lambda part: ordering.cyclops(part, **options).phases["phase"],
    }
    with collected_notes(silent=True):
        tables = {
            name: ordering.accuracy_by_size(study.expression, time, method, seed=settings["seed"])
            for name, method in methods.items()
        }
    return pd.concat(tables, names=["method"]).droplevel(1)


def _tissues(study: Study, column: str | None) -> pd.Series:
    if column is None:
        return pd.Series("all", study.samples.index)
    return read_variable(study.samples, column, "ordering > tissue", (), [column])


def study_prior(study: Study, tissue: str | None) -> pd.DataFrame:
    time, symbols = study.samples["time"], study.genes["symbol"]
    return ordering.derive_prior(study.expression, time, _tissues(study, tissue), symbols=symbols)


def study_catalogue(study: Study, tissue: str | None, files: Files) -> pd.DataFrame:
    """The table of seed genes and their names, from a mouse atlas with Ensembl IDs."""
    if "homologs" not in files:
        raise InputError("Seed lists need gene tables: set `ordering: {annotation: ...}`.")
    tables = []
    for key, columns in atlas.ANNOTATION_COLUMNS.items():
        table = read_table(files[key], columns).replace("NA", "")
        if absent := [column for column in columns if column not in table]:
            raise InputError(f"{files[key]} lacks the column {listing(absent)}.")
        tables.append(table)
    hours = pd.Series(required_hours(study.samples["time"]), study.samples.index)
    cycles = atlas.cycling_tissues(study.expression, hours, _tissues(study, tissue))
    return atlas.cycling_catalogue(cycles, atlas.gene_names(*tables))
