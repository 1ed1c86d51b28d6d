"""Panels that several figures share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from numpy.typing import ArrayLike

from circaflow import plots
from circaflow.plots.theme import GREY, shortened
from circaflow.study.basis import cosinor_design

EXPRESSION = "Expression (log₂)"
INTERNAL_TIME = "Inferred phase (h, internal time)"
_WIDEST_GAP = 8  # hours; across a longer time with no sample, a curve would be a guess


def grid_of_axes(canvas: SubFigure, count: int, columns: int, **options: Any) -> list[Axes]:
    columns = min(count, columns)
    axes = list(canvas.subplots(-(-count // columns), columns, squeeze=False, **options).ravel())
    for spare in axes[count:]:
        spare.set_axis_off()
    return axes[:count]


def key(canvas: SubFigure, colours: Mapping[str, str], place: str = "right center") -> None:
    """One legend for all of a canvas' panels."""
    columns = 1 if place.startswith("right") else len(colours)
    plots.legend(canvas, colours, loc=f"outside {place}", ncols=columns)  # type: ignore[arg-type]


def gene_panels(
    canvas: SubFigure,
    table: pd.DataFrame,
    x: str,
    x_label: str,
    colours: Mapping[str, str] | None = None,
    *,
    titles: Mapping[str, str] | None = None,
    dark: tuple[float, float] | None = None,
    y_label: str = EXPRESSION,
    key_at: str = "right center",
) -> list[Axes]:
    """Draw each gene of `Results.values` against `x`, with a cosine for each `group`."""
    genes = table.groupby("gene", sort=False)
    axes, hours = grid_of_axes(canvas, genes.ngroups, 3), np.linspace(0, 24, 97)
    columns = min(len(axes), 3)
    for place, (ax, (gene, rows)) in enumerate(zip(axes, genes, strict=True)):
        groups = rows["group"].astype(str) if colours else pd.Series("", rows.index)
        curves = {}
        for group, own in rows.groupby(groups):
            design = cosinor_design(own[x].to_numpy(float))
            coefficients = np.linalg.lstsq(design, own["expression"], rcond=None)[0]
            since = hours[:, None] - own[x].to_numpy(float)
            gaps = (since % 24).min(axis=1) + (-since % 24).min(axis=1)
            curve = cosinor_design(hours) @ coefficients
            curves[group] = hours, np.where(gaps <= _WIDEST_GAP, curve, np.nan)
        plots.time_course(
            ax, rows[x] % 24, rows["expression"], groups if colours else None, curves, colours,
            dark=dark,
        )  # fmt: skip
        ax.set_title(gene_title(rows, (titles or {}).get(gene)))
        ax.set_xlabel(x_label if place >= len(axes) - columns else "")
        ax.set_ylabel("" if place % columns else y_label)
    if colours:
        key(canvas, colours, key_at)
    return axes


def gene_title(rows: pd.DataFrame, remark: str | None) -> str:
    return "\n".join(filter(None, [shortened(rows["symbol"].iloc[0]), remark]))


def hours_against_hours(ax: Axes, x: ArrayLike, y: ArrayLike, **options: Any) -> None:
    """Plot two times of day. The corners are close to the diagonal, as 24 h is 0 h."""
    ax.plot([0, 24], [0, 24], color=GREY, lw=0.6, ls="--")
    plots.scatter(ax, np.mod(x, 24), np.mod(y, 24), **options)
    plots.hour_axis(ax.xaxis)
    plots.hour_axis(ax.yaxis)


def remark(ax: Axes, text: str) -> None:
    """Put figures above a panel, where they hide no point."""
    ax.set_title(text, size=7)
