"""Times on a clock face. Each function takes an Axes made with ``projection="polar"``."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.projections.polar import PolarAxes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from circaflow.plots.scatters import scatter
from circaflow.plots.theme import BLUE, DARK_PHASE, FAINT, GREY, MOST_VECTOR_POINTS
from circaflow.plots.time_courses import dark_spans


def angle(time: ArrayLike, period: float = 24) -> np.ndarray:
    return 2 * np.pi * np.asarray(time, float) / period


def clock_face(ax: Axes, period: float = 24, dark: tuple[float, float] | None = None) -> None:
    """Put hour zero on top and run clockwise, with the night shaded if it is known."""
    face = cast(PolarAxes, ax)
    face.set_theta_zero_location("N")
    face.set_theta_direction(-1)
    face.set_rlabel_position(45)
    hours = period * np.arange(4) / 4
    ax.set_xticks(angle(hours, period), [f"{hour:.3g} h" for hour in hours])
    ax.tick_params(axis="x", pad=0)
    ax.tick_params(axis="y", labelsize=6, labelcolor=GREY)
    ax.spines["polar"].set_color(FAINT)
    for span in dark_spans(dark, 0, period) if dark and period == 24 else []:
        grid = angle(np.linspace(*span, 50), period)
        ax.fill_between(
            grid, 0, 1, color=DARK_PHASE, lw=0, zorder=0, transform=ax.get_xaxis_transform()
        )


def rose(
    ax: Axes,
    times: ArrayLike,
    period: float = 24,
    *,
    bins: int = 24,
    colour: str = BLUE,
    dark: tuple[float, float] | None = None,
) -> np.ndarray:
    """Draw a histogram of times round the clock, and return its counts."""
    times = np.asarray(times, float)
    counts, edges = np.histogram(times[np.isfinite(times)] % period, bins, (0, period))
    clock_face(ax, period, dark)
    # One outline that returns to the centre between petals draws far faster than bars.
    steps = np.array([0, 0, 0.25, 0.5, 0.75, 1, 1])
    corners = edges[:-1, None] + steps * period / bins
    heights = np.outer(counts, [0, 1, 1, 1, 1, 1, 0])
    ax.fill(angle(corners.ravel(), period), heights.ravel(), fc=colour, ec="white", lw=0.4)
    # The scale goes where the petals are shortest.
    crowding = counts + np.roll(counts, 1) + np.roll(counts, -1) + np.roll(counts, -2)
    cast(PolarAxes, ax).set_rlabel_position(360 * (crowding.argmin() + 1) / bins)
    ax.set_ylim(0, 1.05 * max(counts.max(), 1))
    ax.yaxis.set_major_locator(MaxNLocator(3, integer=True, prune="lower"))
    return counts


def phase_circle(
    ax: Axes,
    phase: ArrayLike,
    low: ArrayLike | None = None,
    high: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    colours: Mapping[str, str] | None = None,
    *,
    period: float = 24,
    radius: ArrayLike | None = None,
    **options: Any,
) -> dict[str, str]:
    """Draw a point for each phase, on an arc that runs clockwise from `low` to `high`.

    Without a `radius`, points take turns in rings so that their arcs stay apart.
    """
    phase = np.asarray(phase, float)
    clock_face(ax, period)
    if radius is None:
        rank = np.argsort(np.argsort(phase, kind="stable"))
        radius = 0.45 + 0.5 * (rank * 0.618034 % 1)
        ax.set(yticks=[], ylim=(0, 1))
    radius = np.asarray(radius, float)
    if low is not None and high is not None:
        start, length = np.asarray(low, float), np.subtract(high, low) % period
        arcs = angle(start[:, None] + np.outer(length, np.linspace(0, 1, 30)), period)
        lines = np.stack(np.broadcast_arrays(arcs, radius[:, None]), axis=-1)
        ax.add_collection(
            LineCollection(
                list(lines[np.isfinite(length)]),
                color=GREY,
                lw=0.5,
                alpha=float(np.interp(len(phase), [50, 1000], [0.7, 0.15])),
                rasterized=len(phase) > MOST_VECTOR_POINTS / 10,
            ),
            autolim=False,
        )
    return scatter(ax, angle(phase, period), radius, groups, colours, **options)
