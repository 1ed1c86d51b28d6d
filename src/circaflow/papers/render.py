"""Drawing one figure of the catalogue, with its title and a caption that names its data."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from typing import Any

import pandas as pd
from matplotlib.figure import Figure, SubFigure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from circaflow import plots
from circaflow.notes import note
from circaflow.papers.catalogue import FIGURES, PAPER_DATA, Entry
from circaflow.papers.results import NothingToDrawError, Results
from circaflow.plots.theme import INK

_MOST_ACROSS = 3
_LETTERS_PER_INCH = {"heading": 12.5, "label": 15, "caption": 20.5}
_CAPTION_LINE, _HEADING_LINE = 0.105, 0.2  # inches


def caption(entry: Entry, datasets: Sequence[Results]) -> list[str]:
    """Name the data that a figure was drawn from, and say whether it is a reconstruction."""
    lines = [f"Data: {results.provenance}." for results in datasets]
    if entry.role in PAPER_DATA:
        lines.append(f"The paper used {PAPER_DATA[entry.role]}.")
    if entry.reconstruction:
        lines.append(f"A reconstruction: {entry.reconstruction}")
    return lines


@plots.style()
def render(name: str, datasets: Sequence[Mapping[str, Any]]) -> tuple[Figure, pd.DataFrame]:
    """Draw a figure from the `datasets` of `FigurePlan.settings`. Return it and its table."""
    entry, studies = FIGURES[name], [Results(**dataset) for dataset in datasets]
    count = 1 if entry.layout == "together" else len(studies)
    columns = min(count, _MOST_ACROSS) if entry.layout == "across" else 1
    rows = math.ceil(count / columns)
    width = entry.size[0] * columns
    heading = _wrapped([entry.heading], width, "heading")
    footer = ["", *_wrapped(caption(entry, studies), width, "caption")]
    margins = _HEADING_LINE * len(heading) + _CAPTION_LINE * len(footer)
    figure = plots.new_figure(width, entry.size[1] * rows + margins + 0.2)
    figure.suptitle("\n".join(heading), x=0.06 / width, ha="left", size=9, weight="bold")
    figure.supxlabel("\n".join(footer), x=0.06 / width, ha="left", size=6, color=INK)
    canvases = figure.subfigures(rows, columns, squeeze=False).ravel()
    if entry.layout == "together":
        table = _drawn(entry, canvases[0], studies)
    else:
        table = _drawn_apart(entry, canvases, studies)
    # Laid out once, here, and not again for each format that is saved.
    ConstrainedLayoutEngine(w_pad=0.06, h_pad=0.05).execute(figure)
    figure.set_layout_engine(None)
    return figure, table


def _drawn_apart(
    entry: Entry, canvases: Iterable[SubFigure], studies: list[Results]
) -> pd.DataFrame:
    tables = {}
    for canvas, results in zip(canvases, studies, strict=False):
        if len(studies) > 1:
            canvas.suptitle("\n".join(_wrapped([results.label], entry.size[0], "label")), size=8)
        tables[results.name] = _drawn(entry, canvas, results)
    filled = {name: table for name, table in tables.items() if len(table)} or tables
    return pd.concat(filled, names=["study"]).reset_index(0).reset_index(drop=True)


def _wrapped(lines: Sequence[str], inches: float, kind: str) -> list[str]:
    letters = int(inches * _LETTERS_PER_INCH[kind])
    return [part for line in lines for part in textwrap.wrap(line, letters)]


def _drawn(entry: Entry, canvas: SubFigure, data: Results | list[Results]) -> pd.DataFrame:
    module, function = entry.draw.split(".")
    try:
        table = getattr(import_module(f"{__package__}.{module}"), function)(canvas, data)
    except NothingToDrawError as reason:
        note(f"{entry.name} has an empty panel. {reason}")
        text = "\n".join(_wrapped([str(reason)], entry.size[0], "label"))
        ax = canvas.subplots()
        ax.text(0.5, 0.5, text, ha="center", va="center", size=7, in_layout=False)
        ax.set_axis_off()
        return pd.DataFrame({"note": [str(reason)]})
    return table.reset_index(drop=not any(table.index.names))
