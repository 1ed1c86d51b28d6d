"""The robust multi-array average (Irizarry et al. 2003), with the numerical choices of R's affy."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import erfcx

from circaflow.errors import InputError
from circaflow.progress import progress
from circaflow.sources.affymetrix.cdf import ChipLayout
from circaflow.sources.affymetrix.cel import read_cel
from circaflow.sources.affymetrix.chips import check_same_chip
from circaflow.sources.quantiles import doubled_ranks, half_steps

Floats = NDArray[np.float64]

_GRID_POINTS = 16384
_POLISH_ROUNDS = 10
_POLISH_TOLERANCE = 0.01
# Probe sets are polished in batches that fit the processor's cache.
_BATCH_VALUES = 1 << 16


def rma(cel_files: Mapping[str, str | Path], layout: ChipLayout) -> pd.DataFrame:
    """Correct background, normalise quantiles, and summarise probes by median polish.

    Parameters
    ----------
    cel_files
        Each sample's CEL file. One is in memory at a time, plus 4 bytes a probe for each.
    layout
        The chip's probe sets, from `read_cdf`.

    Returns
    -------
    pandas.DataFrame
        Log2 expression, probe sets by samples.

    References
    ----------
    Irizarry et al. (2003), Biostatistics 4:249.
    """
    ranks = np.empty((len(cel_files), len(layout.cells)), dtype=np.int32)
    total = np.zeros(len(layout.cells))
    chips: dict[str, str | Path] = {}
    for row, path in enumerate(progress(list(cel_files.values()), "Reading arrays")):
        scan = read_cel(path)
        chips.setdefault(scan.chip, path)
        check_same_chip(scan, path, chips, layout)
        # The background correction keeps the order of probes, so one sort serves both steps.
        ordered, ranks[row] = doubled_ranks(scan.intensities[layout.cells].astype(np.float64))
        try:
            total += _subtract_background(ordered)
        except ValueError as error:
            raise InputError(
                f"{path}: its intensities are too uniform to tell signal from background. "
                "The scan has probably failed; leave the sample out."
            ) from error
    levels = np.log2(half_steps(total / len(cel_files)))

    expression = np.empty((len(layout.sizes), len(cel_files)))
    starts = np.cumsum(layout.sizes) - layout.sizes
    for size in np.unique(layout.sizes):
        members = np.flatnonzero(layout.sizes == size)
        step = max(1, _BATCH_VALUES // (size * len(cel_files)))
        for first in range(0, len(members), step):
            batch = members[first : first + step]
            probes = starts[batch, None] + np.arange(size)
            expression[batch] = _median_polish(levels[ranks[:, probes].transpose(1, 2, 0)])
    return pd.DataFrame(expression, index=layout.probe_sets, columns=list(cel_files))


def _subtract_background(ordered: Floats) -> Floats:
    """Return the expected signal, where intensity = exponential signal + normal noise."""
    noise_mean = _mode(ordered[: np.searchsorted(ordered, _mode(ordered))])
    below = ordered[: np.searchsorted(ordered, noise_mean)] - noise_mean
    above = ordered[np.searchsorted(ordered, noise_mean, side="right") :] - noise_mean
    if len(below) < 2:
        raise ValueError("no probes lie below the background")
    noise_sd = np.sqrt(2 * np.square(below).sum() / (len(below) - 1))
    shifted = (ordered - noise_mean - noise_sd**2 / _mode(above)) / noise_sd
    # erfcx gives the normal density over its distribution function without underflow.
    return noise_sd * (shifted + np.sqrt(2 / np.pi) / erfcx(-shifted / np.sqrt(2)))


def _mode(ordered: Floats) -> float:
    """Return the peak of a binned Epanechnikov density estimate with Silverman's bandwidth."""
    count = len(ordered)
    if count < 2 or ordered[0] == ordered[-1]:
        raise ValueError("too few distinct values for a density")
    lower, upper = (
        ordered[int(at)] + (at % 1) * (ordered[int(at) + 1] - ordered[int(at)])
        for at in (0.25 * (count - 1), 0.75 * (count - 1))
    )
    deviation = ordered.std(ddof=1)
    bandwidth = 0.9 * (min(deviation, (upper - lower) / 1.34) or deviation) * count**-0.2
    low, high = ordered[0] - 7 * bandwidth, ordered[-1] + 7 * bandwidth

    position = (ordered - low) * ((_GRID_POINTS - 1) / (high - low))
    left = position.astype(np.intp)
    spill = np.bincount(left, position - left, _GRID_POINTS)
    mass = np.bincount(left, minlength=_GRID_POINTS) - spill
    mass[1:] += spill[:-1]

    # As in affy, the kernel's grid is a shade finer than the data's.
    step = 2 * (high - low) / (2 * _GRID_POINTS - 1) / (bandwidth * np.sqrt(5))
    reach = int(1 / step)
    kernel = 1 - np.square(step * np.arange(-reach, reach + 1))
    density = np.convolve(mass, kernel, mode="same")
    grid = np.linspace(low + 4 * bandwidth, high - 4 * bandwidth, _GRID_POINTS)
    return float(grid[np.interp(grid, np.linspace(low, high, _GRID_POINTS), density).argmax()])


def _median(values: Floats) -> Floats:
    """Return medians along the last axis; sorting short rows is faster than `numpy.median`."""
    ordered = values.copy(order="C")
    ordered.sort()
    count = values.shape[-1]
    return (ordered[..., (count - 1) // 2] + ordered[..., count // 2]) / 2


def _median_polish(residuals: Floats) -> Floats:
    """Return each array's level by Tukey's median polish of (probe sets, probes, arrays)."""
    set_count, probe_count, array_count = residuals.shape
    probe_effects = np.zeros((set_count, probe_count))
    array_effects = np.zeros((set_count, array_count))
    active, previous = np.arange(set_count), np.zeros(set_count)
    for _ in range(_POLISH_ROUNDS):
        change = _median(residuals)
        residuals -= change[:, :, None]
        probe_effects[active] += change
        change = _median(residuals.transpose(0, 2, 1))
        residuals -= change[:, None, :]
        array_effects[active] += change
        spread = np.abs(residuals).sum(axis=(1, 2))
        moving = (spread > 0) & (np.abs(spread - previous) >= _POLISH_TOLERANCE * spread)
        if not moving.any():
            break
        residuals, active, previous = residuals[moving], active[moving], spread[moving]
    return array_effects + _median(probe_effects)[:, None]
