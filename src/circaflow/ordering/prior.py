"""The clock prior: which genes cycle, when they peak, and how much that varies."""

from functools import cache

import numpy as np
import pandas as pd

from circaflow.annotation import CORE_CLOCK, PAR_BZIP, PAR_BZIP_PEAK, Symbols, main_names
from circaflow.errors import InputError, listing
from circaflow.files import PathLike
from circaflow.ordering.atlas import DATA
from circaflow.ordering.circle import HOURS_PER_RADIAN, Array, harmonics
from circaflow.stats import circular
from circaflow.stats.linear_model import fit_linear_model
from circaflow.study.inputs import read_input
from circaflow.tables import read_table

WAVE_COLUMNS = ["cos", "sin", "cos2", "sin2"]
_COLUMNS = [*WAVE_COLUMNS, "spread", "consistency"]
PRIOR_SIZE = 100
_MOST_GENES = 1000
_LEADING_GENES = 16
_LEAST_SPREAD = 0.15  # as a share of the amplitude


@cache
def _atlas_prior() -> pd.DataFrame:
    return read_prior(DATA / "clock_prior.tsv")


def atlas_prior() -> pd.DataFrame:
    """The prior that ships with the library, from 12 mouse tissues (Zhang et al. 2014)."""
    return _atlas_prior().copy()


def is_leading(prior: pd.DataFrame) -> np.ndarray:
    """Mark the core clock and the prior's best genes. The rest are flat in many a tissue."""
    return (np.arange(len(prior)) < _LEADING_GENES) | prior.index.isin(CORE_CLOCK)


def read_prior(path: PathLike) -> pd.DataFrame:
    """Read a table that `derive_prior` made, perhaps with rows removed."""
    table = read_table(path, ["gene", *_COLUMNS])
    if absent := [name for name in ["gene", *_COLUMNS] if name not in table]:
        raise InputError(f"{path} is no clock prior: it lacks the column {listing(absent)}.")
    prior = table[_COLUMNS].apply(pd.to_numeric, errors="coerce").astype(float)
    is_sound = np.isfinite(prior).all(axis=1) & (prior[["spread", "consistency"]] > 0).all(axis=1)
    is_sound &= (prior["cos"] != 0) | (prior["sin"] != 0)
    if not is_sound.all():
        raise InputError(
            f"{path}, line {is_sound.idxmin()}: a prior needs a number in every column, a wave "
            "that is not flat, and a positive spread and consistency. Derive it again."
        )
    if len(prior) > _MOST_GENES:
        raise InputError(f"{path} has {len(prior)} genes. Keep the first {_MOST_GENES} at most.")
    prior.index = main_names(table["gene"]).rename("gene")
    return prior[~prior.index.duplicated()]


def harmonic_fit(values: Array, hours: Array) -> tuple[Array, Array]:
    """Return each gene's four wave coefficients, and its residual variance."""
    times = len(np.unique(circular.wrap(hours).round(2)))
    if times < 4 or len(hours) < 8:
        raise InputError(
            f"A prior needs at least 8 samples at 4 times of day, not {len(hours)} at {times}."
        )
    terms = harmonics(hours / HOURS_PER_RADIAN)[:, : 4 if times > 5 else 2]
    fit = fit_linear_model(values, np.column_stack([np.ones(len(hours)), terms]))
    return np.pad(fit.coefficients[:, 1:], ((0, 0), (0, 4 - terms.shape[1]))), fit.variance


def derive_prior(
    expression: pd.DataFrame,
    time: object,
    tissue: object = None,
    *,
    symbols: Symbols = None,
    size: int = PRIOR_SIZE,
) -> pd.DataFrame:
    """Learn a clock prior from a timed study.

    Parameters
    ----------
    expression
        Log2 values, genes by samples.
    time, tissue
        Each sample's time in hours and, optionally, its group. Each group is fitted alone, and
        the genes that peak at the same time in all of them are preferred.
    symbols
        The symbols of genes that are given by ID.

    Returns
    -------
    A row for each of the `size` best genes, best first: the waves in log2 units and internal
    time, their `spread` between groups, and a `consistency` between 0 and 1.
    """
    given = read_input(expression, symbols=symbols)
    frame, hours = given.expression, given.hours(time)
    groups = np.zeros(len(hours))
    if tissue is not None:
        groups = given.for_each_sample(tissue, "tissue").to_numpy(str)
    values = frame.to_numpy()
    fits = [harmonic_fit(values[:, groups == g], hours[groups == g]) for g in np.unique(groups)]
    waves, variance = (np.array(part) for part in zip(*fits, strict=True))

    total = np.sqrt(np.square(waves[..., :2]).sum(axis=2) + 2 * variance + 1e-12)
    consistency = np.linalg.norm((waves[..., :2] / total[..., None]).mean(axis=0), axis=1)
    is_complete = np.isnan(values).mean(axis=1) < 0.2
    names = main_names(frame.index, given.symbols)
    ranked = np.lexsort([names, -consistency])
    ranked = ranked[(is_complete & (consistency > 1e-3))[ranked]]
    best = ranked[~names[ranked].duplicated()][:size]
    if not len(best):
        raise InputError("No gene varies with time, so there is no prior to derive.")

    mean, scatter = _shared_waves(waves[:, best])
    if len(waves) == 1:
        scatter = 2 * variance[0, best] / len(hours)
    spread = np.sqrt(scatter + _LEAST_SPREAD**2 * np.square(mean[:, :2]).sum(axis=1))
    table = np.column_stack([in_internal_time(mean, names[best])[0], spread, consistency[best]])
    return pd.DataFrame(table, names[best].rename("gene"), _COLUMNS)


def _shared_waves(waves: Array) -> tuple[Array, Array]:
    """Average the groups, and measure how they differ once each has its own overall amplitude."""
    mean = waves.mean(axis=0)
    strength = (waves * mean).sum(axis=(1, 2)) / np.square(mean).sum()
    departure = (waves - strength[:, None, None] * mean)[..., :2]
    return mean, np.square(departure).mean(axis=2).sum(axis=0) / np.square(strength).sum()


def in_internal_time(waves: Array, names: pd.Index) -> tuple[Array, float]:
    """Turn waves so that DBP, TEF and HLF peak at 12 h on average; also return that angle.

    Without any of the three, the waves keep their origin.
    """
    anchors = waves[names.isin(PAR_BZIP)]
    if not len(anchors):
        return waves, 0.0
    peaks = np.arctan2(anchors[:, 1], anchors[:, 0]) * HOURS_PER_RADIAN
    # Weighting by amplitude keeps a gene that is flat in this tissue from moving the origin.
    peak = circular.mean(peaks, weights=np.hypot(anchors[:, 0], anchors[:, 1]))
    angle = (PAR_BZIP_PEAK - peak) / HOURS_PER_RADIAN
    return turned(waves, angle), angle


def turned(waves: Array, angle: float) -> Array:
    """Delay waves, given as cosine and sine pairs of rising harmonics, by an angle."""
    pairs = np.ascontiguousarray(waves).view(complex)
    return (pairs * np.exp(1j * angle * np.arange(1, pairs.shape[1] + 1))).view(float)
