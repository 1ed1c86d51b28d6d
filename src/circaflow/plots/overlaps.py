"""How three sets overlap."""

from itertools import product

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Circle

from circaflow.plots.theme import COLOURS, GREY, INK

_CENTRES = ((-0.55, 0.32), (0.55, 0.32), (0, -0.63))
_NAMES_AT = ((-0.95, 1.62), (0.95, 1.62), (0, -1.95))
# In the order of `product`: only the third set, only the second, those two, and so on.
_COUNTS_AT = ((0, -1.1), (1, 0.55), (0.55, -0.33), (-1, 0.55), (-0.55, -0.33), (0, 0.68), (0, 0))


def venn(ax: Axes, members: pd.DataFrame) -> pd.DataFrame:
    """Draw three boolean columns as circles, not to scale. Return the count of each region."""
    regions = pd.DataFrame(product([False, True], repeat=3), columns=members.columns)
    counts = [int((members == region).all(axis=1).sum()) for _, region in regions.iterrows()]
    for name, centre, place, colour in zip(members, _CENTRES, _NAMES_AT, COLOURS, strict=False):
        ax.add_patch(Circle(centre, 1, fc=(colour, 0.16), ec=colour, lw=0.9))
        ax.text(*place, name, ha="center", va="center", size=7, color=colour)
    for count, place in zip(counts[1:], _COUNTS_AT, strict=True):
        ax.text(*place, f"{count:,}", ha="center", va="center", color=INK if count else GREY)
    ax.text(2.2, -1.3, f"None\n{counts[0]:,}", ha="right", va="center", size=7, color=GREY)
    ax.set(xlim=(-2.2, 2.2), ylim=(-2.25, 1.95), aspect="equal")
    ax.set_axis_off()
    return regions.assign(count=counts)
