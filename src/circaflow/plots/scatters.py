"""Scatter plots, with names on chosen points."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from circaflow.plots.theme import (
    BLUE,
    FAINT,
    GREY,
    MOST_VECTOR_POINTS,
    RED,
    colours_of,
    markers_of,
    shortened,
)

_LABEL_SIZE = 6.5
_OFFSETS = [(x * reach, y * reach) for reach in (3, 11, 20) for y in (1, -1) for x in (1, -1)]


def scatter(
    ax: Axes,
    x: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    colours: Mapping[str, str] | None = None,
    *,
    colour: str = BLUE,
    shapes: bool = True,
    **options: Any,
) -> dict[str, str]:
    """Draw points, smaller when there are many. Return each group's colour, for `legend`.

    Groups are drawn in the order of `colours`, so put a background group first.
    """
    x, y = np.asarray(x, float), np.asarray(y, float)
    names = np.full(len(x), "") if groups is None else np.asarray(groups)
    colours = dict(colours or ({"": colour} if groups is None else colours_of(names)))
    size = float(np.interp(np.log10(len(x) + 1), [1.5, 2.5, 4], [4.2, 3, 1.8]))
    look: dict[str, Any] = {"ms": size, "mew": 0, "alpha": 0.85, "ls": ""}
    look["rasterized"] = len(x) > MOST_VECTOR_POINTS
    for name, marker in markers_of(colours).items():
        members = names == name
        look |= {"marker": marker if shapes else "o", "color": colours[name]}
        ax.plot(x[members], y[members], **(look | options))
    return colours


def label_points(ax: Axes, x: ArrayLike, y: ArrayLike, labels: Iterable[object]) -> None:
    """Name points, the most important first. A name that finds no free place is left out.

    Call it once the limits of the axes are set.
    """
    ax.get_xlim(), ax.get_ylim()  # settles automatic limits
    to_points = 72 / ax.figure.dpi
    places = ax.transData.transform(np.c_[np.asarray(x, float), np.asarray(y, float)]) * to_points
    left, bottom, right, top = np.array(ax.bbox.extents) * to_points
    taken: list[tuple[float, float, float]] = []
    height = 1.25 * _LABEL_SIZE
    for point, place, label in zip(np.c_[x, y], places, labels, strict=True):
        text = shortened(label, 22)
        width = 0.66 * _LABEL_SIZE * len(text)
        for dx, dy in _OFFSETS:
            u, v = place[0] + dx - width * (dx < 0), place[1] + dy - height * (dy < 0)
            is_inside = left <= u <= right - width and bottom <= v <= top - height / 2
            if is_inside and not any(
                u < a + w and a < u + width and abs(v - b) < height for a, b, w in taken
            ):
                taken.append((u, v, width))
                leader = {"arrowstyle": "-", "lw": 0.4, "color": GREY, "shrinkA": 0, "shrinkB": 1}
                leader["relpos"] = (int(dx < 0), int(dy < 0))
                ax.annotate(
                    text,
                    tuple(point),
                    (dx, dy),
                    textcoords="offset points",
                    ha="left" if dx > 0 else "right",
                    va="bottom" if dy > 0 else "top",
                    size=_LABEL_SIZE,
                    arrowprops=leader if abs(dx) > _OFFSETS[0][0] else None,
                    bbox={"fc": "white", "alpha": 0.7, "lw": 0, "pad": 0.4},
                    in_layout=False,
                )
                break


def volcano(
    ax: Axes,
    effect: ArrayLike,
    p: ArrayLike,
    significant: ArrayLike,
    labels: ArrayLike | None = None,
    most_labels: int = 10,
) -> None:
    """Plot evidence against effect. Significant falls are blue, and rises are red."""
    effect, significant = np.asarray(effect, float), np.asarray(significant, bool)
    evidence = -np.log10(np.maximum(np.asarray(p, float), 1e-300))
    kind = np.where(significant, np.where(effect > 0, "up", "down"), "")
    scatter(ax, effect, evidence, kind, {"": FAINT, "down": BLUE, "up": RED}, shapes=False)
    reach = 1.1 * np.abs(effect[np.isfinite(effect + evidence)]).max(initial=1e-6)
    ax.set(xlim=(-reach, reach), ylabel="Evidence (-log10 p)")
    ax.set_ylim(0, 1.06 * ax.get_ylim()[1])
    if labels is not None:
        best = pd.Series(evidence)[significant & np.isfinite(effect)].nlargest(most_labels).index
        label_points(ax, effect[best], evidence[best], np.asarray(labels)[best])
