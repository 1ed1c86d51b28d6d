"""The points and fitted curves that the report draws for each gene."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from circaflow.notes import collected_notes
from circaflow.progress import blocks
from circaflow.report.analysis import Analysis
from circaflow.rhythm.model import RhythmModel, build_model
from circaflow.stats.linear_model import Blocks, fit_linear_model


@dataclass(frozen=True)
class GeneCurves:
    """Refits the run's model to the genes that are asked for, without its tests."""

    analysis: Analysis

    @cached_property
    def model(self) -> RhythmModel | None:
        if self.analysis.rhythm is None:
            return None
        with collected_notes(silent=True):
            return build_model(self.analysis.design.samples, self.analysis.design.settings)

    @property
    def adjusted_for(self) -> list[str]:
        """What has been taken out of the points, so that they can be set beside the curves."""
        if self.model is None:
            return []
        settings = self.model.settings
        subject = [] if self.model.subjects is None else [str(settings.subject)]
        return [*self.model.covariates, *subject, *["drift"] * settings.drift]

    def points(self, rows: np.ndarray) -> np.ndarray:
        """Genes by samples, less the effects of covariates and subjects."""
        values, model = self.analysis.values[rows], self.model
        if model is None or not self.adjusted_for or not len(rows):
            return values
        coefficients = np.nan_to_num(fit_linear_model(values, model.design).coefficients)
        first = model.curve_rows().shape[1]
        nuisance = coefficients[:, first:] @ model.design[:, first:].T
        if model.subjects is not None:
            levels = Blocks(model.subjects).means(values - coefficients @ model.design.T)
            # The only sample of a subject would be moved right onto the curve.
            nuisance += (levels * (np.bincount(model.subjects) > 1))[:, model.subjects]
        return values - nuisance

    def coefficients(self, rows: np.ndarray) -> np.ndarray:
        """Genes by conditions by terms: the mean level, then the weights of `terms`."""
        analysis, model = self.analysis, self.model
        assert model is not None
        points = [model.conditions.points[name] for name in analysis.design.names]
        picks = np.array([np.vstack([model.mean_rows(w), model.curve_rows(w)]) for w in points])
        curves = np.empty((len(rows), *picks.shape[:2]))
        for part in blocks(len(rows), len(model.time), "Curves"):
            fit = fit_linear_model(analysis.values[rows[part]], model.design)
            curves[part] = np.tensordot(fit.coefficients[:, : picks.shape[2]], picks, (1, 2))
        amplitude = analysis.rhythm_columns("amplitude")[rows]
        if model.basis.size == 2 and not model.settings.spline_knots:
            # The table's own cosine, which knows of weights and subjects as well.
            turn = 2 * np.pi * analysis.rhythm_columns("peak_time")[rows] / model.settings.period
            curves[..., 1], curves[..., 2] = amplitude * np.cos(turn), amplitude * np.sin(turn)
        curves[np.isnan(amplitude)] = np.nan
        return curves

    def terms(self, time: np.ndarray) -> np.ndarray:
        """Times by terms. A curve is this times its `coefficients`."""
        assert self.model is not None
        return np.c_[np.ones(len(time)), self.model.basis.columns(time)]
