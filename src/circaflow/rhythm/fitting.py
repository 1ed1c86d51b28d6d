"""Every statistic of a rhythm analysis that no cutoff affects."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TypedDict, cast

import numpy as np
import pandas as pd

from circaflow.errors import InputError
from circaflow.files import PathLike
from circaflow.notes import collected_notes
from circaflow.progress import gene_blocks
from circaflow.rhythm.building import build_model
from circaflow.rhythm.curves import Curves, change_p_values, changes, describe
from circaflow.rhythm.model import RhythmModel
from circaflow.rhythm.model_fit import ModelFit
from circaflow.rhythm.rain.calibrated import calibrated_rain
from circaflow.rhythm.rain.published import published_rain
from circaflow.rhythm.status import OK, TOO_FEW_VALUES, gene_status
from circaflow.stats.counts import effective_library_sizes, voom
from circaflow.stats.variance_prior import f_tail
from circaflow.study.basis import PeriodicSpline
from circaflow.study.conditions import Contrast
from circaflow.study.design import Design
from circaflow.tables import Bundle, load_bundle, save_bundle

FORMAT_VERSION = 1
SPLINE_KNOTS = 3  # as in ZeitZeiger

Columns = dict[str, np.ndarray]


class FitRecord(TypedDict, total=False):
    """How a fit was made. CYCLOPS's tests have no model, and so only some of these."""

    preset: str
    period: float
    curve_size: int
    is_continuous: bool
    rhythm_test: str  # linear_model, rain or modified_cosinor
    conditions: list[str]
    contrasts: list[str]
    rhythm_covariates: list[str]
    subject_correlation: float | None
    voom: bool
    notes: list[str]
    time_scale: str  # `internal`, on inferred phases
    hidden_factors: int
    inflation: float


@dataclass(frozen=True)
class RhythmFit:
    """Statistics by gene: of its rhythm, and of each contrast. `record` describes the model."""

    rhythm: pd.DataFrame
    contrasts: dict[str, pd.DataFrame]
    record: FitRecord


def save_fit(fit: RhythmFit, path: PathLike) -> None:
    frames = {"rhythm": fit.rhythm} | dict(enumerate(fit.contrasts.values()))
    named = {str(key): frame for key, frame in frames.items()}
    save_bundle(Bundle({}, named, dict(fit.record)), path, "rhythm fit", FORMAT_VERSION)


def load_fit(path: PathLike) -> RhythmFit:
    bundle = load_bundle(path, "rhythm fit", FORMAT_VERSION)
    names = enumerate(bundle.record["contrasts"])
    contrasts = {name: bundle.frames[str(index)] for index, name in names}
    return RhythmFit(bundle.frames["rhythm"], contrasts, cast(FitRecord, bundle.record))


def suffixed(column: str, condition: str) -> str:
    return f"{column}_{condition}" if condition else column


def model_values(
    expression: pd.DataFrame, model: RhythmModel, counts: pd.DataFrame | None = None
) -> tuple[np.ndarray, np.ndarray | None, np.ndarray]:
    """The testable genes' values in the model's samples, voom's weights, and each gene's status."""
    frame = expression if counts is None else counts
    values = (frame if frame.columns.equals(model.samples) else frame[model.samples]).to_numpy()
    status = gene_status(values)
    if not (status == OK).any():
        raise InputError("Every gene is constant or mostly missing. Is this the right matrix?")
    values = values if (status == OK).all() else values[status == OK]
    if counts is None:
        return values, None, status
    return *voom(values, effective_library_sizes(values), model.design), status


def fit_rhythms(
    expression: pd.DataFrame,
    design: Design,
    counts: pd.DataFrame | None = None,
    nuisance: np.ndarray | None = None,
) -> RhythmFit:
    """Fit the model to log2 `expression` or, with voom's weights, to `counts`.

    `nuisance` holds further columns, samples by factors, that shift only the mean.
    """
    with collected_notes() as notes:
        model = build_model(design)
    if nuisance is not None:
        model = replace(model, covariates=model.covariates | {"hidden factors": nuisance})
    values, weights, status = model_values(expression, model, counts)
    analysis = _Analysis(values, weights, model)

    def for_all_genes(columns: Columns, *tests: str) -> pd.DataFrame:
        table = np.full((len(columns), len(status)), np.nan)
        table[:, status == OK] = list(columns.values())
        frame = pd.DataFrame(table.T, expression.index, list(columns), copy=False)
        failed = (status == OK) & frame[list(tests)].isna().any(axis=1).to_numpy()
        return frame.assign(status=np.where(failed, TOO_FEW_VALUES, status))

    rhythm = for_all_genes(analysis.rhythm(), "p")
    contrasts = {
        contrast.name: for_all_genes(analysis.compare(contrast), "p", "mean_p")
        for contrast in model.conditions.contrasts
    }
    settings, is_correlated = design.settings, model.strata[0].is_correlated
    is_rain = settings.choices.rain_decides and analysis.rain
    record: FitRecord = {
        "preset": settings.preset,
        "period": settings.period,
        "curve_size": model.basis.size,
        "is_continuous": model.conditions.codes is None,
        "rhythm_test": "rain" if is_rain else "linear_model",
        "conditions": list(model.conditions.points),
        "contrasts": list(contrasts),
        "rhythm_covariates": list(model.rhythm_covariates),
        "subject_correlation": analysis.full.correlation if is_correlated else None,
        "voom": counts is not None,
        "notes": notes,
    }
    return RhythmFit(rhythm, contrasts, record)


class _Analysis:
    """The fits that the preset calls for, and the columns that come from them."""

    def __init__(self, values: np.ndarray, weights: np.ndarray | None, model: RhythmModel) -> None:
        self.values, self.model = values, model
        self.full = ModelFit(values, model, weights)
        # The paper tests mean levels, and rhythms where RAIN cannot, with one shared curve.
        self.simple = self.full
        if model.settings.choices.screens and model.conditions.contrasts:
            self.simple = ModelFit(values, replace(model, additive=True), weights)
        basis = PeriodicSpline(model.settings.period, SPLINE_KNOTS, model.time.min())
        self.spline = ModelFit(values, replace(model, basis=basis), weights)
        self._splines: dict[bytes, Curves] = {}
        self.rain = self._rain() if model.rain_applies() else {}

    def _rain(self) -> Columns:
        settings, p_values = self.model.settings, {}
        calibrated = partial(calibrated_rain, seed=settings.seed)
        test = published_rain if settings.choices.rain_decides else calibrated
        for code, name in enumerate(self.model.conditions.points):
            members = np.asarray(self.model.conditions.codes) == code
            # Picking a group's samples copies them, so a large matrix goes a part at a time.
            parts = [
                test(self.values[rows, members], self.model.time[members], settings.period)[0]
                for rows in gene_blocks(self.values, "RAIN", size=10_000_000)
            ]
            p_values[name] = np.concatenate(parts)
        return p_values

    def _spline_curves(self, weights: np.ndarray) -> Curves:
        key, model = weights.tobytes(), self.spline.model
        if key not in self._splines:
            coefficients = self.spline.coefficients(model.curve_rows(weights))
            self._splines[key] = Curves(model.basis, coefficients)
        return self._splines[key]

    def _rhythm_p(self, weights: np.ndarray) -> np.ndarray:
        """The evidence that one condition, or an average of several, has a rhythm."""
        if self.model.settings.choices.rain_decides and self.rain and weights.max() == 1:
            return list(self.rain.values())[weights.argmax()]
        return self.full.test(self.model.curve_rows(weights))[1]

    def rhythm(self) -> Columns:
        model, rain_decides = self.model, self.model.settings.choices.rain_decides
        points = model.conditions.points
        if rain_decides and self.rain:
            columns = {"p": np.min(list(self.rain.values()), axis=0)}
        else:
            f, p = self.simple.test(self.simple.model.curve_rows())
            columns = {"p": p, "f": f}
        for name, weights in points.items():
            estimate = self.full.estimate(model.curve_rows(weights))
            spline = self._spline_curves(weights)
            own = {"p": self._rhythm_p(weights)} if name else {}
            own |= describe(Curves(model.basis, estimate.value), estimate)
            own |= {"spline_amplitude": spline.amplitude, "spline_peak_time": spline.peak_time}
            if self.rain and not rain_decides:
                own["rain_p"] = self.rain[name]
            columns |= {suffixed(column, name): values for column, values in own.items()}
        if self.rain and not rain_decides and len(points) > 1:
            columns["rain_p"] = _fisher(list(self.rain.values()))
        return columns

    def compare(self, contrast: Contrast) -> Columns:
        model = self.model
        curve_rows, mean_rows = model.curve_rows(contrast.rows), model.mean_rows(contrast.rows)
        f, p = self.full.test(curve_rows, is_difference=True)
        columns = {"p": p, "f": f}

        level_rows = self.simple.model.mean_rows(contrast.rows)
        level = self.simple.estimate(level_rows, is_difference=True)
        columns["mean_f"], columns["mean_p"] = self.simple.test(level_rows, is_difference=True)
        if len(level_rows) == 1:
            columns["log2_fold_change"] = level.value[:, 0]

        joint_rows = np.vstack([mean_rows, curve_rows])
        if model.stratum(mean_rows) is model.stratum(curve_rows):
            columns["p_any_change"] = self.full.test(joint_rows, is_difference=True)[1]
        else:
            columns["p_any_change"] = _fisher([p, columns["mean_p"]])
        if not model.settings.choices.screens:
            columns["pooled_p"] = self._pooled_p(contrast)
        if contrast.sides is not None:
            columns |= self._sides(contrast.sides)
        return columns

    def _pooled_p(self, contrast: Contrast) -> np.ndarray:
        """Test for the rhythm that the compared conditions would share, were they the same.

        It comes from the model with the contrast set to zero, variance included, which makes it
        independent of the contrast's own test under the null, in any design.
        """
        model = self.model
        involved = np.count_nonzero(contrast.rows, axis=0).astype(bool) | (
            model.conditions.codes is None
        )
        all_rows = model.curve_rows(np.eye(len(involved))[involved])
        rows = model.curve_rows(contrast.rows)
        everything, df = self.full.estimate(all_rows), len(all_rows) - len(rows)
        if model.stratum(all_rows) is not model.stratum(rows):
            return np.ones(len(self.values))
        difference = self.full.estimate(rows).f * len(rows)
        error_df = np.minimum(everything.df, 1e9)
        variance = (error_df + difference) / (error_df + len(rows))
        pooled = (everything.f * len(all_rows) - difference) / (df * variance)
        return f_tail(pooled, df, error_df + len(rows))

    def _sides(self, sides: np.ndarray) -> Columns:
        both = self.full.estimate(self.model.curve_rows(sides))
        reference, other = (Curves(self.model.basis, half) for half in np.hsplit(both.value, 2))
        amplitude_change, peak_shift = changes(reference, other)
        amplitude_p, peak_p = change_p_values(reference, other, both)
        spline_change, spline_shift = changes(*map(self._spline_curves, sides))
        return {
            "amplitude_change": amplitude_change,
            "peak_shift": peak_shift,
            "p_amplitude_change": amplitude_p,
            "p_peak_shift": peak_p,
            "spline_amplitude_change": spline_change,
            "spline_peak_shift": spline_shift,
            "reference_p": self.full.estimate(self.model.curve_rows(sides[0])).p,
            "other_p": self.full.estimate(self.model.curve_rows(sides[1])).p,
            "weaker_p": np.maximum(*map(self._rhythm_p, sides)),
        }


def _fisher(p_values: list[np.ndarray]) -> np.ndarray:
    """Combine independent p-values (Fisher 1925)."""
    surprise = -np.log(np.maximum(p_values, 1e-300)).sum(axis=0)
    return f_tail(surprise / len(p_values), 2 * len(p_values), np.inf)
