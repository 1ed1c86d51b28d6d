"""Rows of panels with fixed margins, which draw in half the time of an automatic layout."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from circaflow import plots

WIDTH = 9.6
_KEY_COLUMNS = 4


@dataclass
class Panels:
    """A figure with `count` cells, `columns` to a row, under a key to the groups' `colours`."""

    count: int
    columns: int = 3
    height: float = 2.7
    colours: dict[str, str] | None = None

    def __post_init__(self) -> None:
        key = self.colours if self.colours and len(self.colours) > 1 else {}
        self._rows = -(-self.count // self.columns)
        top = 0.17 * -(-len(key) // _KEY_COLUMNS) + 0.08 * bool(key)
        self.figure = Figure(figsize=(WIDTH, self._rows * self.height + top))
        self._used = 0
        if key:
            plots.legend(self.figure, key, loc="upper center", borderaxespad=0)

    def add(self, title: str = "", polar: bool = False, left: float = 0.6) -> Axes:
        """The next cell's axes. Margins are in inches."""
        row, column = divmod(self._used, self.columns)
        self._used += 1
        cell = WIDTH / self.columns
        indent = cell * max(self.columns - self.count, 0) / 2
        left, bottom, right, top = (0.4, 0.42, 0.4, 0.45) if polar else (left, 0.48, 0.2, 0.28)
        corner = indent + column * cell + left, (self._rows - 1 - row) * self.height + bottom
        box = np.r_[corner, cell - left - right, self.height - bottom - top]
        ax = self.figure.add_axes(
            tuple(box / np.tile(self.figure.get_size_inches(), 2)), polar=polar
        )
        ax.set_title(title, pad=18 if polar else None)
        return ax
