"""All that a run found out about one dataset, gathered for its report."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from circaflow.quality import SampleQuality, load_quality
from circaflow.report.design import Design, analysed, read_design
from circaflow.rhythm.calls import cycles_in, resolve_cutoffs
from circaflow.rhythm.fitting import load_fit, suffixed
from circaflow.study import Study, load_study
from circaflow.tables.results import read_result

# In the order of their peaks.
CORE_CLOCK = (
    *("BMAL1", "NPAS2", "CLOCK", "NR1D1", "NR1D2", "DBP"),
    *("CIART", "TEF", "PER1", "PER3", "PER2", "CRY1"),
)
_GENE_TABLES = ("rhythm", "differential_rhythm", "differential_expression", "dodr", "lomb_scargle")
_SHOWN_COLUMNS = re.compile(
    "gene|contrast|status|change|q|peak_shift|log2_fold_change"
    "|(p|significant|amplitude|peak_time)(_(?!ci_(low|high)).*)?",
    re.DOTALL,
)


def spaced(contrast: str) -> str:
    return contrast.replace("_vs_", " vs ")


@dataclass(frozen=True)
class Comparison:
    """One contrast's two tables, with the study's genes as rows."""

    name: str
    rhythm: pd.DataFrame
    level: pd.DataFrame

    @property
    def label(self) -> str:
        return spaced(self.name)


@dataclass(frozen=True)
class Analysis:
    """A study with its results.

    `tables` go by their file's stem. `run` is the run's record and `fit` the rhythm model's.
    """

    name: str
    study: Study
    run: dict[str, Any]
    quality: SampleQuality
    tables: dict[str, pd.DataFrame]
    fit: dict[str, Any]
    ordering: dict[str, Any] | None = None

    @property
    def settings(self) -> dict[str, Any]:
        return self.run["settings"]

    @property
    def is_ordered(self) -> bool:
        return self.ordering is not None and self.ordering["verdict"] == "ordered"

    @cached_property
    def phases(self) -> pd.DataFrame:
        return self.tables["phases"].set_index("sample")

    @cached_property
    def design(self) -> Design:
        phases = self.phases["phase"] if self.is_ordered else None
        return read_design(self.study.samples, self.settings, phases)

    @cached_property
    def values(self) -> np.ndarray:
        return analysed(self.study.expression, self.design).to_numpy()

    @cached_property
    def symbols(self) -> np.ndarray:
        return self.study.genes["symbol"].to_numpy()

    @property
    def is_cyclops(self) -> bool:
        """Whether the genes were tested as the CYCLOPS paper does, with its fixed cutoffs."""
        return self.fit.get("rhythm_test") == "modified_cosinor"

    @cached_property
    def cutoffs(self) -> dict[str, float]:
        if self.is_cyclops:
            return {"differential_expression": 0.05}
        return resolve_cutoffs(self.fit, self.settings["cutoffs"]) if self.fit else {}

    def by_gene(self, table: pd.DataFrame) -> pd.DataFrame:
        """Line up a result table with the matrix's rows, and number them."""
        rows = table.set_index("gene").reindex(self.study.expression.index)
        rows["significant"] = rows["significant"].eq(True)
        return rows.reset_index(drop=True)

    @cached_property
    def rhythm(self) -> pd.DataFrame | None:
        return self.by_gene(self.tables["rhythm"]) if "rhythm" in self.tables else None

    def rhythm_columns(self, column: str) -> np.ndarray:
        """Genes by conditions, of a column that the rhythm table has for each."""
        assert self.rhythm is not None
        return self.rhythm[[suffixed(column, name) for name in self.design.names]].to_numpy(float)

    @cached_property
    def cycles(self) -> np.ndarray:
        """Genes by conditions: the rhythmic genes that show their rhythm in that condition."""
        assert self.rhythm is not None
        if len(self.design.names) == 1:
            return self.rhythm[["significant"]].to_numpy()
        return np.column_stack([cycles_in(self.rhythm, name) for name in self.design.names])

    @cached_property
    def comparisons(self) -> list[Comparison]:
        if "differential_rhythm" not in self.tables:
            return []
        rhythms, levels = (
            dict(
                list(
                    self.tables[f"differential_{kind}"].groupby(
                        "contrast", sort=False, observed=True
                    )
                )
            )
            for kind in ("rhythm", "expression")
        )
        return [
            Comparison(name, self.by_gene(rhythms[name]), self.by_gene(levels[name]))
            for name in rhythms
        ]

    @cached_property
    def clock_rows(self) -> pd.Series:
        rows = self.quality.record["clock_rows"]
        return pd.Series({name: rows[name] for name in CORE_CLOCK if name in rows}, dtype=int)

    @property
    def notes(self) -> list[str]:
        record = self.study.record
        records = record["source"], record, self.ordering or {}, self.fit
        return list(dict.fromkeys(note for each in records for note in each.get("notes", [])))


def load_analysis(name: str, files: Mapping[str, Any], results: Iterable[str]) -> Analysis:
    """Read `files` (`study`, `run`, `quality`, and any `fit`) and the dataset's result files."""
    paths = {Path(path).stem: Path(path) for path in results}
    ordering = paths.get("ordering")
    fit = load_fit(files["fit"]).record if files.get("fit") else {}
    return Analysis(
        name,
        load_study(files["study"], counts=False),
        json.loads(Path(files["run"]).read_bytes()),
        load_quality(files["quality"]),
        {stem: _read(path) for stem, path in paths.items() if path.suffix == ".tsv"},
        fit,
        json.loads(ordering.read_bytes()) if ordering else None,
    )


def _read(path: Path) -> pd.DataFrame:
    """Of a table with a row for every gene, read just what is shown: a third of the memory."""
    if path.stem not in _GENE_TABLES:
        return read_result(path)
    kinds = {"gene": str} | dict.fromkeys(("contrast", "status", "change"), "category")
    return pd.read_csv(
        path,
        sep="\t",
        usecols=_SHOWN_COLUMNS.fullmatch,
        dtype=kinds,
        keep_default_na=False,
        na_values=[""],
    )
