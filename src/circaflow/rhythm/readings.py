"""The values that a model is fitted to, with their weights, and with the model that suits them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from circaflow.errors import InputError
from circaflow.rhythm.adjusting import find_adjustment
from circaflow.rhythm.model import RhythmModel
from circaflow.rhythm.model_fit import ModelFit
from circaflow.rhythm.status import OK, gene_status
from circaflow.stats import floors
from circaflow.stats.counts import effective_library_sizes, log_millions, voom
from circaflow.stats.linear_model import Blocks, LinearFit, fit_linear_model


@dataclass(frozen=True)
class Readings:
    """The log2 values of the genes whose `status` is ok, in the model's samples."""

    values: np.ndarray
    status: np.ndarray
    model: RhythmModel
    weights: np.ndarray | None = None
    counts: np.ndarray | None = None
    sizes: np.ndarray | None = None

    @cached_property
    def fit(self) -> ModelFit:
        return ModelFit(self.values, self.model, self.weights)

    @cached_property
    def floored(self) -> np.ndarray:
        return floors.at_floor(self.values) if self.counts is None else self.counts == 0

    @cached_property
    def comparable(self) -> ModelFit:
        """The fit in which curves are compared, where a floor has flattened none of them."""
        if not self.model.settings.choices.safeguards:
            return self.fit
        genes = self.floored.any(axis=1)
        if not genes.any():
            return self.fit
        values = self.values.copy()
        if self.counts is None or self.weights is None or self.sizes is None:
            weights = np.ones(values.shape)
            variance = self._fitted(values, None).variance
            typical = float(np.nanmedian(variance if genes.all() else variance[~genes]))
            working = floors.beneath_limit(
                values[genes], self.floored[genes], typical, self._fitted
            )
        else:
            weights = self.weights.copy()
            voomed, least = (values[genes], weights[genes]), 1 / np.nanmax(weights)
            offsets = log_millions(self.sizes)
            working = floors.beneath_zero(self.counts[genes], offsets, voomed, least, self._fitted)
        values[genes], weights[genes] = working
        return ModelFit(values, self.model, weights, has_trend=self.counts is None)

    def _fitted(self, values: np.ndarray, weights: np.ndarray | None) -> LinearFit:
        model, stratum = self.model, self.model.curve_stratum
        is_fixed = stratum.units is None and stratum.blocks is not None
        return fit_linear_model(
            values,
            stratum.design if is_fixed else model.design,
            weights,
            reported=0,
            blocked=Blocks(stratum.blocks) if is_fixed and stratum.blocks is not None else None,
            groups=model.conditions.codes,
            keep_residuals=True,
        )


def take_readings(
    expression: pd.DataFrame, model: RhythmModel, counts: pd.DataFrame | None = None
) -> Readings:
    """Take log2 `expression`, or `counts` with voom's weights. Adjust a model that is not yet."""
    frame = expression if counts is None else counts
    given = (frame if frame.columns.equals(model.samples) else frame[model.samples]).to_numpy()
    status = gene_status(given)
    if not (status == OK).any():
        raise InputError("Every gene is constant or mostly missing. Is this the right matrix?")
    given = given if (status == OK).all() else given[status == OK]
    readings = Readings(given, status, model)
    if counts is not None:
        sizes = effective_library_sizes(given, model.settings.scales_libraries)
        values, weights = voom(given, sizes, model.without_factors.design)
        readings = Readings(values, status, model, weights, given, sizes)
    if model.adjustment is not None:
        return readings
    adjustment = find_adjustment(readings.values, model, readings.floored)
    return replace(readings, model=replace(model, adjustment=adjustment))
