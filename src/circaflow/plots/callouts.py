"""Names for points that lie too close together to be named in place."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from circaflow.plots.theme import GREY, shortened


def call_out(
    ax: Axes,
    x: ArrayLike,
    y: ArrayLike,
    labels: Iterable[object],
    heights: tuple[float, float] = (0.42, 0.97),
) -> None:
    """Name the left half of the points down the left edge, and the others down the right.

    `heights` are those of the lowest and highest name, as shares of the panel.
    """
    x, y, names = np.asarray(x, float), np.asarray(y, float), list(labels)
    for side, members in enumerate(np.array_split(np.argsort(x, kind="stable"), 2)):
        leader = {"arrowstyle": "-", "lw": 0.35, "color": GREY, "shrinkA": 0, "shrinkB": 1.5}
        from_top = members[np.argsort(-y[members], kind="stable")]
        for point, height in zip(from_top, np.linspace(*heights[::-1], len(members)), strict=True):
            ax.annotate(
                shortened(names[point], 14),
                (x[point], y[point]),
                (1.0 if side else 0.02, height),
                textcoords="axes fraction",
                ha="right" if side else "left",
                va="center",
                size=6.5,
                arrowprops=leader | {"relpos": (1 - side, 0.5)},
                in_layout=False,
            )
