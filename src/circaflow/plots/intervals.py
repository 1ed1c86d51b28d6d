"""Small figures of estimates with their intervals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from circaflow.plots.scatters import scatter
from circaflow.plots.theme import FAINT, GREY, colours_of, legend, new_figure, shortened
from circaflow.plots.time_courses import hour_axis

_WIDTH = 9.6


def interval_figure(ends: pd.DataFrame, label: str) -> Figure:
    """A row for each group, given the columns of its estimate and its low and high ends."""
    figure = new_figure(_WIDTH, 0.8 + 0.25 * len(ends))
    ax, places = figure.subplots(1, 3, width_ratios=[1, 3, 1]), np.arange(len(ends))
    ax[0].remove()
    ax[2].remove()
    estimate, low, high = ends.to_numpy(float).T
    colours = list(colours_of(ends.index).values())
    ax[1].hlines(places, low, high, colors=colours, lw=1.5)
    ax[1].scatter(estimate, places, c=colours, s=22, clip_on=False)
    ax[1].set_yticks(places, [shortened(name) for name in ends.index])
    ax[1].set(xlabel=label, xlim=(0, None), ylim=(len(ends) - 0.5, -0.5))
    return figure


def told_time_figure(times: pd.DataFrame, labels: Sequence[str]) -> Figure:
    """Predicted against recorded times, and each sample's misalignment with its interval."""
    times, colours = times.dropna(subset="misalignment"), colours_of(labels)
    figure = new_figure(_WIDTH, 3.2)
    told, ahead = figure.subplots(1, 2, width_ratios=[1, 2])
    recorded = times["recorded_time"]
    told.axline((0, 0), slope=1, color=GREY, lw=0.7, ls="--")
    scatter(told, recorded, times["time"], times["group"], colours, clip_on=False)
    hour_axis(told.xaxis)
    hour_axis(told.yaxis)
    told.set(xlabel="Recorded time (h)", ylabel="Predicted time (h)")

    times = times.sort_values(["group", "recorded_time"])
    places = np.arange(len(times))
    ahead.axhline(0, color=GREY, lw=0.7, ls="--")
    ahead.vlines(places, times["misalignment_low"], times["misalignment_high"], FAINT, lw=0.8)
    scatter(ahead, places, times["misalignment"], times["group"], colours)
    ahead.set(xticks=[], xlabel="Samples, by group and recorded time", ylabel="Clock ahead by (h)")
    if len(colours) > 1:
        legend(ahead, colours, loc="upper left", bbox_to_anchor=(1, 1))
    return figure
