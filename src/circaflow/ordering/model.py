"""A fitted ordering that places samples, each independently of the others, and its file."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from circaflow.annotation import Symbols, best_rows, main_names
from circaflow.errors import InputError, listing
from circaflow.files import PathLike
from circaflow.ordering.circle import HOURS_PER_RADIAN, Array, Circle
from circaflow.ordering.covariates import Coding, encode
from circaflow.stats import circular
from circaflow.study.inputs import read_input
from circaflow.tables import Bundle, load_bundle, save_bundle

FEWEST_CLOCK_GENES = 6
_KIND, _VERSION = "phase model", 1
_ARRAYS = ("effects", "waves", "precision", "density")
_NUMBERS = ("temperature", "warp_variance")


def standardised(values: Array, genes: pd.DataFrame) -> Array:
    """Clip and scale samples by genes, as the columns of `genes` say."""
    low, high, centre, scale = genes[["low", "high", "centre", "scale"]].to_numpy().T
    return (np.clip(values, low, high) - centre) / scale


@dataclass(frozen=True)
class PhaseModel:
    """What `order` learned from a cohort.

    `genes` is indexed by the cohort's own IDs. It has each gene's main `name`, its `role`
    (``prior`` or ``recruited``), and how its values are clipped and scaled.
    """

    genes: pd.DataFrame
    coding: Coding
    circle: Circle

    def place(
        self, expression: object, samples: pd.DataFrame | None = None, *, symbols: Symbols = None
    ) -> pd.DataFrame:
        """Give new samples a phase. They must be measured and normalised as the cohort was.

        Parameters
        ----------
        expression
            Log2 values, genes by samples, or a Series for one sample. Genes may be absent.
        samples
            Indexed by sample, with the covariates that the model was fitted with.

        Returns
        -------
        `phase`, `phase_low` and `phase_high` in hours of internal time, and `noise`: the sample's
        distance from the curve, which is about 1 in the model's own cohort.
        """
        given = read_input(expression, samples, symbols)
        frame, symbols = given.expression, given.symbols
        rows = frame.index.astype(str).get_indexer(self.genes.index)
        if (rows < 0).any():
            stored = self.genes["name"].unique()
            by_name = best_rows(frame, main_names(frame.index, symbols, stored), stored)
            rows = np.where(rows < 0, by_name.reindex(self.genes["name"], fill_value=-1), rows)
        found = self.genes[(rows >= 0) & (self.genes["role"] == "prior")]
        if len(found) < FEWEST_CLOCK_GENES:
            raise InputError(
                f"Only {len(found)} of the model's clock genes are in the matrix, and "
                f"{FEWEST_CLOCK_GENES} are needed. The model uses {listing(self.genes['name'])}."
            )
        values = np.where(rows >= 0, frame.to_numpy()[rows].T, np.nan)
        design = encode(self.coding, given.samples)
        return self.phases(standardised(values, self.genes), design.matrix, frame.columns)

    def phases(self, values: Array, design: Array, samples: pd.Index) -> pd.DataFrame:
        """Tabulate the phases of standardised samples by genes."""
        *angles, noise = self.circle.locate(values, design)
        hours = circular.wrap(np.column_stack(angles) * HOURS_PER_RADIAN)
        columns = ["phase", "phase_low", "phase_high"]
        return pd.DataFrame(hours, samples.rename("sample"), columns).assign(noise=noise)

    def gene_table(self) -> pd.DataFrame:
        """Each gene's role, its amplitude in log2 units, and its peak in internal time."""
        cos, sin = self.circle.waves[:, :2].T
        return self.genes[["name", "role"]].assign(
            amplitude=np.hypot(cos, sin) * self.genes["scale"],
            peak_time=circular.wrap(np.arctan2(sin, cos) * HOURS_PER_RADIAN),
        )

    def save(self, path: PathLike) -> None:
        arrays = {name: getattr(self.circle, name) for name in _ARRAYS}
        numbers = {name: float(getattr(self.circle, name)) for name in _NUMBERS}
        bundle = Bundle(arrays, {"genes": self.genes}, {"coding": self.coding, "circle": numbers})
        save_bundle(bundle, path, _KIND, _VERSION)


def load_model(path: PathLike) -> PhaseModel:
    """Open a model that `PhaseModel.save` wrote."""
    bundle = load_bundle(path, _KIND, _VERSION)
    circle = Circle(**(bundle.record["circle"] | bundle.arrays))
    return PhaseModel(bundle.frames["genes"], bundle.record["coding"], circle)
