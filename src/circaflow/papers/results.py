"""One dataset's results, as a figure reads them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from circaflow.annotation import best_rows, main_names
from circaflow.ordering.result import OrderingSummary
from circaflow.results import Dataset, File, Folder, table
from circaflow.results.files import FIT, ORDERING, PHASES, STUDY
from circaflow.rhythm.fitting import RhythmFit
from circaflow.settings import Config
from circaflow.study import Study
from circaflow.study.conditions import Conditions

METHOD_NAMES = {"cyclops": "CYCLOPS", "clock": "Clock model", "model": "Saved model"}
_NOT_TABLES: dict[str, File[Any]] = {"study": STUDY, "fit": FIT, "ordering": ORDERING}


def file_called(name: str) -> File[Any]:
    """What a word in a figure's `reads` stands for."""
    return _NOT_TABLES.get(name) or table(name)


class NothingToDrawError(Exception):
    """The results hold nothing for this figure, which then says why."""


@dataclass(frozen=True)
class Results:
    name: str
    label: str
    origin: str
    paths: list[str]
    settings: Config
    is_timed: bool = True

    @cached_property
    def data(self) -> Dataset:
        return Dataset(self.name, self.settings, Folder(self.paths), self.is_timed)

    def has(self, name: str) -> bool:
        return file_called(name) in self.data

    def table(self, name: str) -> pd.DataFrame:
        return self.data[file_called(name)]

    def genes(self, name: str) -> pd.DataFrame:
        """A gene table, indexed by gene. Of several contrasts, it keeps the first."""
        table = self.table(name).set_index("gene")
        return first_contrast(table) if "contrast" in table else table

    @property
    def study(self) -> Study:
        return self.data.study

    @cached_property
    def fit(self) -> RhythmFit:
        return self.data[FIT]

    @property
    def ordering(self) -> OrderingSummary:
        return self.data[ORDERING]

    @cached_property
    def phases(self) -> pd.DataFrame:
        return self.data[PHASES]

    @property
    def conditions(self) -> Conditions:
        return self.data.design.conditions

    @property
    def groups(self) -> pd.Series:
        """Each sample's condition. The categories start with the reference."""
        design = self.data.design
        return pd.Series(
            pd.Categorical.from_codes(design.codes, design.names), design.samples.index
        )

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
        if self.has("ordering"):
            groups = self.ordering.get("groups", {})
            failed = [name for name, own in groups.items() if own["verdict"] != "ordered"]
            alone = f"; {' and '.join(failed)} could not be ordered" if failed else ""
            return f"{words} ({self.ordering['samples']} samples; {self.verdict}{alone})"
        own = self.settings["ordering"]
        filtered = f"{'with' if 'variation' in own else 'no'} variation filter"
        if self.has("tissue_orderings"):
            return f"{words} (CYCLOPS: {filtered})"
        if self.has("ordering_by_size"):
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
