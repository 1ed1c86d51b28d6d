"""CYCLOPS from start to finish."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from circaflow.annotation import PAR_BZIP, PAR_BZIP_PEAK, Symbols, main_names
from circaflow.errors import InputError, listing
from circaflow.notes import note
from circaflow.ordering.agreement import alignment
from circaflow.ordering.atlas import catalogue
from circaflow.ordering.circle import HOURS_PER_RADIAN, Array
from circaflow.ordering.cohort import check_size
from circaflow.ordering.published.autoencoder import STARTS, fit_autoencoder
from circaflow.ordering.published.cosinor import CUTOFF, modified_cosinor
from circaflow.ordering.published.quality import (
    SHUFFLES,
    error_statistic,
    shuffled_statistics,
    smoothness,
)
from circaflow.ordering.published.seeds import choose_seeds, eigenbasis, scaled_seeds, seed_names
from circaflow.ordering.result import Ordering, with_recorded_times
from circaflow.ordering.verdict import verdict_of
from circaflow.stats import circular
from circaflow.study.inputs import read_input

_ANCHOR_RATIO = 1.25


def cyclops(
    expression: pd.DataFrame,
    samples: pd.DataFrame | None = None,
    *,
    seeds: str | Iterable[str] = "paper",
    symbols: Symbols = None,
    layer: str | None = None,
    variation: Sequence[float] | None = None,
    project_onto: tuple[pd.DataFrame, Ordering] | None = None,
    starts: int = STARTS,
    shuffles: int = SHUFFLES,
    seed: int = 1,
) -> Ordering:
    """Order samples with the circular autoencoder of Anafi et al. (2017).

    Parameters
    ----------
    expression, samples, symbols, layer
        As for `order`.
    seeds
        Mouse or human genes, ``all``, or the name of one of `seed_lists`.
    variation
        Keep only seeds whose coefficient of variation lies in this range. The authors' scripts
        use (0.14, 0.7); the paper names no such filter.
    project_onto
        Another cohort's expression and its CYCLOPS result. Its seeds and eigenvectors are used,
        as the paper does for tumours, and its peak times set the direction.
    shuffles
        The size of Stat_err's null. With none, the verdict cannot be ``ordered``.

    Returns
    -------
    An ordering with no intervals and no model. Unless the cohort is projected, the direction is
    the paper's convention (most samples after 12 h), and may be the reverse of time's.
    """
    given = read_input(expression, samples, symbols, layer)
    frame, samples, symbols = given.expression, given.samples, given.symbols
    check_size(len(samples))
    if starts < 1 or shuffles < 0:
        raise InputError("`starts` must be 1 or more, and `shuffles` 0 or more.")
    names = main_names(frame.index, symbols, catalogue().index)
    if project_onto is None:
        rows = choose_seeds(frame, names, seed_names(seeds, names), variation)
    else:
        rows = _rows_of(project_onto[1].genes.index, frame)
    scaled = template = scaled_seeds(frame.to_numpy()[rows])
    if project_onto is not None:
        other = read_input(project_onto[0]).expression
        template = scaled_seeds(other.to_numpy()[_rows_of(frame.index[rows], other)])
    basis = eigenbasis(template)
    eigengenes = basis.eigengenes(scaled)
    fit = fit_autoencoder(eigengenes, np.random.default_rng([seed, 0]), starts)

    hours = fit.angles * HOURS_PER_RADIAN
    if project_onto is not None:
        hours = _following(hours, frame.iloc[rows], project_onto[1].genes)
    hours, anchors = _anchored(hours, frame[names.isin(PAR_BZIP)])
    if project_onto is None and 2 * np.sum(hours > PAR_BZIP_PEAK) < len(hours):
        hours = circular.wrap(-hours)
    phases = pd.DataFrame(
        {"phase": hours, "phase_low": np.nan, "phase_high": np.nan}, frame.columns.rename("sample")
    )
    genes = modified_cosinor(frame.iloc[rows], hours)[["amplitude", "peak_time"]]
    genes = pd.DataFrame({"name": names[rows], "role": "seed"}, genes.index).join(genes)

    null = shuffled_statistics(scaled, basis, project_onto is not None, shuffles, starts, seed)
    statistic, smooth = error_statistic(eigengenes, fit), smoothness(eigengenes, fit.angles)
    p = float(np.mean(null >= statistic)) if shuffles else 1.0
    quality = {"met_smooth": smooth, "stat_err": statistic, "stat_err_p": p, "loss": fit.loss}
    quality |= {"shuffles": shuffles, "seed_genes": len(rows), "eigengenes": basis.size}
    table = pd.DataFrame({"stat_err": [statistic, *null]}).rename_axis("permutation")
    result = Ordering(
        "cyclops", phases, *_judge(smooth, p), quality | {"anchor_genes": anchors}, genes, table
    )
    return with_recorded_times(result, samples, seed)


def _rows_of(genes: pd.Index, frame: pd.DataFrame) -> np.ndarray:
    rows = frame.index.get_indexer(genes)
    if (rows < 0).any():
        raise InputError(
            f"Projection needs the same genes in both cohorts, but one lacks "
            f"{listing(genes[rows < 0])}. Keep only their common genes."
        )
    return rows


def _following(hours: Array, seeds: pd.DataFrame, reference: pd.DataFrame) -> Array:
    """Turn phases so that the seeds peak when they do in the reference."""
    peaks = modified_cosinor(seeds, hours)["peak_time"].dropna()
    direction, offset = alignment(peaks, reference.loc[peaks.index, "peak_time"])
    return direction * hours - offset


def _anchored(hours: Array, candidates: pd.DataFrame) -> tuple[Array, list[str]]:
    """Put the mean peak of those PAR bZip factors that cycle at 12 h, and name them."""
    if len(candidates):
        fits = modified_cosinor(candidates, hours)
        fits = fits[(fits["p"] < CUTOFF) & (fits["peak_trough_ratio"] > _ANCHOR_RATIO)]
        if len(fits):
            shift = PAR_BZIP_PEAK - circular.mean(fits["peak_time"])
            return circular.wrap(hours + shift), sorted(map(str, fits.index))
    note("None of DBP, TEF and HLF cycles in this ordering, so they do not fix its origin.")
    return circular.wrap(hours), []


def _judge(smooth: float, p: float) -> tuple[bool, list[str]]:
    return verdict_of(
        [
            (
                smooth < 1,
                f"The circle is smoother than a line (Met_smooth = {smooth:.2f}).",
                f"The circle is no smoother than a line (Met_smooth = {smooth:.2f}).",
            ),
            (
                p < CUTOFF,
                f"The circle fits better than it does shuffled genes (Stat_err p = {p:.2g}).",
                f"The circle fits no better than it does shuffled genes (Stat_err p = {p:.2g}).",
            ),
        ]
    )
