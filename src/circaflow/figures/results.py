"""One dataset's results, as a figure reads them."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from circaflow.notes import collected_notes
from circaflow.ordering.genes import best_rows, main_names
from circaflow.rhythm.conditions import Conditions, read_conditions
from circaflow.rhythm.fitting import RhythmFit, load_fit
from circaflow.rhythm.settings import ModelSettings
from circaflow.study import Study, load_study
from circaflow.tables.results import read_result

METHOD_NAMES = {"cyclops": "CYCLOPS", "clock": "Clock model", "model": "Saved model"}


class NothingToDrawError(Exception):
    """The results hold nothing for this figure, which then says why."""


@dataclass(frozen=True)
class Results:
    name: str
    label: str
    origin: str
    files: dict[str, str]
    settings: dict[str, Any]

    def table(self, name: str) -> pd.DataFrame:
        return read_result(self.files[name])

    def genes(self, name: str) -> pd.DataFrame:
        """A gene table, indexed by gene. Of several contrasts, it keeps the first."""
        table = self.table(name).set_index("gene")
        return first_contrast(table) if "contrast" in table else table

    @cached_property
    def study(self) -> Study:
        return load_study(self.files["study"], counts=False)

    @cached_property
    def fit(self) -> RhythmFit:
        return load_fit(self.files["fit"])

    @cached_property
    def ordering(self) -> dict[str, Any]:
        return json.loads(Path(self.files["ordering"]).read_text("utf-8"))

    @cached_property
    def phases(self) -> pd.DataFrame:
        return self.table("phases").set_index("sample")

    @property
    def model_settings(self) -> ModelSettings:
        return ModelSettings.from_config(self.settings)

    @cached_property
    def conditions(self) -> Conditions:
        with collected_notes(silent=True):  # the fit has made them already
            return read_conditions(self.study.samples, self.model_settings)

    @property
    def groups(self) -> pd.Series:
        """Each sample's condition. The categories start with the reference."""
        groups = pd.Categorical.from_codes(self.conditions.codes, list(self.conditions.points))
        return pd.Series(groups, self.study.samples.index)

    @property
    def verdict(self) -> str:
        method = METHOD_NAMES[self.ordering["method"]]
        return f"{method}: {self.ordering['verdict'].replace('_', ' ')}"

    @property
    def provenance(self) -> str:
        """The data and the method, for a caption."""
        words = f"{self.label}, from {self.origin}"
        if "ordering" not in self.settings:  # a simulation
            return words
        if "ordering" in self.files:
            groups = self.ordering.get("groups", {})
            failed = [name for name, own in groups.items() if own["verdict"] != "ordered"]
            alone = f"; {' and '.join(failed)} cannot be ordered alone" if failed else ""
            return f"{words} ({self.ordering['samples']} samples; {self.verdict}{alone})"
        own = self.settings["ordering"]
        filtered = f"{'with' if 'variation' in own else 'no'} variation filter"
        if "tissue_orderings" in self.files:
            return f"{words} (CYCLOPS: {filtered})"
        if "ordering_by_size" in self.files:
            seeds = own.get("seeds", own.get("seed_file", "paper"))
            named = seeds if isinstance(seeds, str) else "listed"
            return f"{words} (CYCLOPS: {named} seeds, {filtered})"
        return f"{words} ({self.settings['preset']} preset)"

    def require_ordered(self) -> None:
        if self.ordering["verdict"] != "ordered":
            reasons = " ".join(self.ordering["reasons"])
            raise NothingToDrawError(f"{self.label} could not be ordered. {reasons}")

    def find(self, symbols: Iterable[str]) -> pd.Series:
        """The IDs of those of these genes that the study has, under any of their names."""
        expression = self.study.expression
        names = main_names(expression.index, self.study.genes["symbol"])
        rows = best_rows(expression, names, main_names(symbols).unique())
        return pd.Series(expression.index[rows], rows.index)

    def values(self, genes: Iterable[str], **columns: Any) -> pd.DataFrame:
        """A row for each gene and sample, with log2 `expression` and the samples' `columns`."""
        samples = pd.DataFrame(columns, self.study.samples.index).rename_axis("sample")
        parts = [
            samples.assign(
                gene=gene,
                symbol=self.study.genes.loc[gene, "symbol"],
                expression=self.study.expression.loc[gene],
            )
            for gene in genes
        ]
        if not parts:
            raise NothingToDrawError(f"{self.label} has none of the genes for this figure.")
        table = pd.concat(parts).reset_index().dropna()
        return table[["gene", "symbol", "sample", *columns, "expression"]]


def first_contrast(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["contrast"].isin(table["contrast"].iloc[:1])]
