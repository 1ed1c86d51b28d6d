"""Smooth curves through a cloud of genes."""

import numpy as np


def natural_spline_basis(x: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Span the cubic splines that are straight beyond the outer `knots`, constant included."""
    span = knots[-1] - knots[0]
    x, knots = (x - knots[0]) / span, (knots - knots[0]) / span
    beyond = np.maximum(x - knots[:, None], 0)
    cubes = beyond * beyond * beyond
    slopes = (cubes[:-1] - cubes[-1]) / (1 - knots[:-1, None])
    return np.vstack([np.ones_like(x), x, slopes[:-1] - slopes[-1]]).T


def lowess(x: np.ndarray, y: np.ndarray, span: float) -> tuple[np.ndarray, np.ndarray]:
    """Robust local regression (Cleveland 1979), as the corners of a line to interpolate.

    As in R, there are three robust passes, and fits about a hundredth of the range apart.
    """
    order = np.argsort(x, kind="stable")
    x, y = x[order], y[order]
    count = len(x)
    window = max(2, min(count, int(span * count + 1e-7)))
    extent = x[-1] - x[0]
    anchors = [x[0]]
    while anchors[-1] < x[-1]:
        nearest, past = np.searchsorted(x, [anchors[-1], anchors[-1] + 0.01 * extent], "right")
        anchors.append(x[max(nearest, past - 1)])
    corners = np.array(anchors)
    starts = np.searchsorted((x[: count - window] + x[window:]) / 2, corners)

    neighbourhoods = []
    for corner, start in zip(corners, starts, strict=True):
        reach = max(corner - x[start], x[start + window - 1] - corner)
        near = slice(start, np.searchsorted(x, corner + 0.999 * reach, "right"))
        offset = x[near] - corner
        distance = np.abs(offset) / (reach or 1)
        closeness = 1 - (distance > 0.001) * distance * distance * distance
        neighbourhoods.append((near, offset, closeness**2 * closeness * (distance <= 0.999)))

    trust = np.ones(count)
    for _ in range(4):
        fitted = np.array(
            [
                _local_line(offset, y[near], closeness * trust[near], extent)
                for near, offset, closeness in neighbourhoods
            ]
        )
        misses = np.abs(y - np.interp(x, corners, fitted))
        limit = 6 * np.median(misses)
        if limit <= 1e-7 * misses.mean():
            break
        ratio = misses / limit
        trust = (1 - (ratio > 0.001) * ratio**2) ** 2 * (ratio <= 0.999)
    return corners, fitted


def _local_line(offset: np.ndarray, y: np.ndarray, weight: np.ndarray, extent: float) -> float:
    """The height at offset zero of a weighted line, or the mean where x hardly varies."""
    if weight.sum() <= 0:
        return float(y[np.abs(offset).argmin()])
    weight = weight / weight.sum()
    centre = weight @ offset
    leverage = weight * (offset - centre)
    spread = leverage @ (offset - centre)
    slope = leverage @ y / spread if spread > (0.001 * extent) ** 2 else 0.0
    return float(weight @ y - slope * centre)
