"""LimoRhyde against DODR on measured data (Singer and Hughey 2019, Fig. 3)."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from circaflow import plots
from circaflow.papers.panels import remark
from circaflow.papers.results import NothingToDrawError, Results, first_contrast
from circaflow.plots.theme import COLOURS, GREY, MARKERS, markers_of
from circaflow.rhythm.dodr.comparison import across_studies

METHODS = {"limorhyde": "LimoRhyde", "dodr": "DODR"}


def q_values(canvas: SubFigure, results: Results) -> pd.DataFrame:
    table = results.genes("dodr")[["symbol", "limorhyde_q", "q"]].dropna()
    if table.empty:
        raise NothingToDrawError(f"{results.label} has no rhythmic gene to compare.")
    ax, spearman = canvas.subplots(), results.table("agreement")["spearman"].iloc[0]
    x, y = (-np.log10(table[column].clip(lower=1e-300)) for column in ("q", "limorhyde_q"))
    plots.scatter(ax, x, y, alpha=0.5)
    ax.axline((0, 0), slope=1, color=GREY, lw=0.7, ls="--")
    reach = 0, 1.05 * max(x.max(), y.max(), 1)
    ax.set(xlabel="-log₁₀ q, DODR", ylabel="-log₁₀ q, LimoRhyde", xlim=reach, ylim=reach)
    remark(ax, f"{len(table):,} genes, Spearman correlation {spearman:.2f}")
    return table.rename(columns={"q": "dodr_q"})


def _cutoff_axis(ax: Axes, label: str) -> None:
    plots.log_axis(ax.xaxis)
    ax.set_xticks([0.001, 0.01, 0.05, 0.1, 0.2])
    ax.set(xlabel="q cutoff of differential rhythmicity", ylabel=label)
    ax.legend()


def _tables(studies: list[Results], name: str) -> dict[str, pd.DataFrame]:
    return {results.name: first_contrast(results.table(name)) for results in studies}


def kappa(canvas: SubFigure, studies: list[Results]) -> pd.DataFrame:
    ax, tables = canvas.subplots(), _tables(studies, "agreement")
    for results, marker in zip(studies, markers_of(tables).values(), strict=True):
        ax.plot("cutoff", "kappa", data=tables[results.name], marker=marker, label=results.label)
    ax.set_ylim(min(0, ax.get_ylim()[0]), 1.03)
    _cutoff_axis(ax, "Cohen's kappa")
    return pd.concat(tables, names=["study"]).droplevel(1)


def _mean_calls(canvas: SubFigure, studies: list[Results], prefix: str, label: str) -> pd.DataFrame:
    agreements, counts = _tables(studies, "agreement"), _tables(studies, "permutation")
    means = across_studies([*agreements.values()], [*counts.values()]).reset_index()
    ax, columns = canvas.subplots(), ["cutoff", *(prefix + method for method in METHODS)]
    for (method, name), colour, marker in zip(METHODS.items(), COLOURS, MARKERS, strict=False):
        for own in counts.values():
            ax.plot(own["cutoff"], own[prefix + method], color=colour, lw=0.6, alpha=0.5)
        ax.plot(means["cutoff"], means[prefix + method], color=colour, marker=marker, label=name)
    ax.set_yscale("symlog", linthresh=1, linscale=0.5)
    ax.yaxis.set_major_formatter("{x:,g}")
    ax.set_ylim(-0.1, max(1, 1.5 * ax.dataLim.ymax))
    _cutoff_axis(ax, label)
    remark(
        ax,
        "Each study (thin lines), and their geometric mean,\nwhich is zero if any study has none",
    )
    tables = {"geometric mean": means} | counts
    return pd.concat(tables, names=["study"])[columns].droplevel(1)


def calls(canvas: SubFigure, studies: list[Results]) -> pd.DataFrame:
    return _mean_calls(canvas, studies, "", "Differentially rhythmic genes")


def permuted_calls(canvas: SubFigure, studies: list[Results]) -> pd.DataFrame:
    return _mean_calls(canvas, studies, "permuted_", "False calls, mean of the permutations")
