"""Inferred phases against recorded times (Anafi et al. 2017, Figs. 1 and S2)."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from circaflow import plots
from circaflow.ordering import aligned
from circaflow.ordering.published.seeds import eigenbasis, scaled_seeds
from circaflow.papers.panels import gene_panels, hours_against_hours, key, remark
from circaflow.papers.results import METHOD_NAMES, Results
from circaflow.plots.theme import BLUE, CYCLIC, FAINT, GREY, RED, shortened
from circaflow.study.basis import cosinor_design

_METHOD_COLOURS = {"clock": BLUE, "cyclops": RED}
_GENE_LISTS = {
    "all": "CYCLOPS,\nall genes",
    "own": "CYCLOPS,\nown cyclers",
    "shared": "CYCLOPS,\nothers' cyclers",
    "clock": "Clock model,\nothers' prior",
}
_ERROR = "Median absolute error (h)"


def _timed(results: Results) -> pd.DataFrame:
    table = results.phases[["recorded_time", "phase"]].dropna()
    return table.assign(aligned_phase=aligned(table["phase"], table["recorded_time"]))


def _against_time(ax: Axes, results: Results) -> pd.DataFrame:
    table, figures = _timed(results), results.ordering["accuracy"]
    hours_against_hours(ax, table["recorded_time"], table["aligned_phase"])
    ax.set(xlabel="Recorded time (h)", ylabel="Inferred phase, aligned (h)")
    remark(
        ax,
        f"{results.verdict}; median error {figures['median_error']:.2f} h\n"
        f"circular correlation {figures['circular_correlation']:.2f}, "
        f"of ranks {figures['circular_rank_correlation']:.2f}",
    )
    return table


def phase_against_time(canvas: SubFigure, results: Results) -> pd.DataFrame:
    return _against_time(canvas.subplots(), results)


def ellipse(canvas: SubFigure, results: Results) -> pd.DataFrame:
    left, right = canvas.subplots(1, 2)
    table = _against_time(right, results)
    genes = results.genes("ordering_genes").index
    seeds = scaled_seeds(results.study.expression.loc[genes, table.index].to_numpy())
    eigengenes = np.c_[np.ones(len(table)), eigenbasis(seeds).eigengenes(seeds)]
    circle = cosinor_design(table["phase"].to_numpy())[:, 1:]
    x, y = (eigengenes @ np.linalg.lstsq(eigengenes, circle, rcond=None)[0]).T
    look = {"cmap": CYCLIC, "vmin": 0, "vmax": 24, "ec": GREY, "lw": 0.4}
    points = left.scatter(x, y, 20, table["recorded_time"], **look)
    canvas.colorbar(points, ax=left, label="Recorded time (h)", ticks=range(0, 25, 6), aspect=18)
    left.set(xlabel="Projection 1", ylabel="Projection 2")
    remark(left, f"{eigengenes.shape[1] - 1} eigengenes of {len(genes):,} genes")
    return table.assign(projection_1=x, projection_2=y)


def genes_on_both_axes(canvas: SubFigure, results: Results) -> pd.DataFrame:
    genes, timed = results.find(["CIART", "NR1D1", "PER3"]), _timed(results)
    axes = {
        "recorded time": "recorded_time",
        METHOD_NAMES[results.ordering["method"]]: "aligned_phase",
    }
    parts = [results.values(genes, hours=timed[axes[name]], group=name) for name in axes]
    table, titles = pd.concat(parts, ignore_index=True), {}
    for gene, rows in table.groupby("gene"):
        fits = [_explained(own) for _, own in rows.groupby("group", sort=False)]
        titles[gene] = "R² {:.2f} by time, {:.2f} by phase".format(*fits)
    colours = dict(zip(axes, (RED, BLUE), strict=True))
    gene_panels(canvas, table, "hours", "Time or aligned phase (h)", colours, titles=titles)
    for ax in canvas.axes:
        ax.title.set_fontsize(7.5)
    return table


def _explained(rows: pd.DataFrame) -> float:
    design, values = cosinor_design(rows["hours"].to_numpy()), rows["expression"].to_numpy()
    return float(np.var(design @ np.linalg.lstsq(design, values, rcond=None)[0]) / np.var(values))


def tissues(canvas: SubFigure, results: Results) -> pd.DataFrame:
    """Two blocks of tissues side by side, with a column for each choice of genes."""
    table = results.table("tissue_orderings")
    names, width = table["tissue"].unique(), len(_GENE_LISTS)
    rows = -(-len(names) // 2)
    colours = {"ordered": BLUE, "not ordered, by its own checks": RED}
    key(canvas, colours, "lower center")
    blocks = canvas.subfigures(1, 2, squeeze=False).ravel()
    for part, own_names in zip(blocks, (names[:rows], names[rows:]), strict=True):
        axes = part.subplots(rows, width, squeeze=False)
        for row, column in np.ndindex(rows, width):
            ax, genes = axes[row, column], list(_GENE_LISTS)[column]
            if row >= len(own_names):
                ax.set_axis_off()
                continue
            own = table[(table["tissue"] == own_names[row]) & (table["genes"] == genes)]
            groups = np.where(own["verdict"] == "ordered", *colours)
            hours_against_hours(
                ax, own["time"], own["aligned_phase"], groups=groups, colours=colours, ms=2.2
            )
            error = f"{own['median_error'].iloc[0]:.1f} h" if len(own) else "not run"
            ax.set_title(error if row else f"{_GENE_LISTS[genes]}\n{error}", size=6.5)
            ax.set(xticks=[], yticks=[])
            if row == len(own_names) - 1:
                ax.set_xticks([0, 12, 24], ["0", "12", "24"], size=6)
            if column == 0:
                ax.set_yticks([0, 12, 24], ["0", "12", "24"], size=6)
                ax.set_ylabel(shortened(own_names[row].replace("_", " "), 18), size=7)
        part.supxlabel("Aligned phase against recorded time (h), with the median error", size=6.5)
    return table


def error_by_size(canvas: SubFigure, results: Results) -> pd.DataFrame:
    table, ax = results.table("ordering_by_size"), canvas.subplots()
    for (method, colour), marker in zip(_METHOD_COLOURS.items(), "os", strict=True):
        errors = table[table["method"] == method].groupby("samples")["median_error"]
        low, high = errors.quantile(0.25), errors.quantile(0.75)
        ax.fill_between(low.index, low, high, color=colour, alpha=0.18, lw=0)
        ax.plot(errors.median(), color=colour, marker=marker, label=METHOD_NAMES[method])
    chance = table.groupby("samples")["chance_error"].mean()
    ax.plot(chance, color=GREY, ls="--", lw=0.8, label="Shuffled")
    plots.log_axis(ax.xaxis)
    sizes = chance.index
    ticks = [size for size in sizes if size == sizes[-1] or 1.5 * size < sizes[-1]]
    ax.set(xticks=ticks, xlabel="Samples", ylabel=_ERROR, ylim=(0, 7.5))
    ax.tick_params(axis="x", which="minor", length=0)
    remark(ax, "Median and quartiles of subsets")
    ax.legend(loc="upper left", fontsize=6, ncols=2, handlelength=1.5)
    return table


def error_by_method(canvas: SubFigure, studies: list[Results]) -> pd.DataFrame:
    rows = []
    for results in studies:
        if results.has("tissue_orderings"):
            table = results.table("tissue_orderings").drop_duplicates(["tissue", "genes"])
            table["method"] = table["genes"].map({"shared": "cyclops", "clock": "clock"})
            size = f"mean of {table['tissue'].nunique()} tissues"
        else:
            table = results.table("ordering_by_size").query("samples == samples.max()")
            size = f"{table['samples'].iloc[0]} samples"
        errors = table.groupby("method")["median_error"].mean()
        rows.append(
            {"study": results.name, "size": size, **errors, "chance": table["chance_error"].mean()}
        )
    table, ax = (
        pd.DataFrame(rows).reindex(columns=["study", "size", *_METHOD_COLOURS, "chance"]),
        canvas.subplots(),
    )
    for place, (method, colour) in enumerate((_METHOD_COLOURS | {"chance": FAINT}).items()):
        name = METHOD_NAMES.get(method, "Shuffled")
        drawn = ax.barh(
            table.index + 0.28 * (place - 1), table[method], 0.28, color=colour, label=name
        )
        ax.bar_label(drawn, fmt="%.2f", size=6.5, padding=2)
    labels = [f"{results.label}\n{row['size']}" for results, row in zip(studies, rows, strict=True)]
    ax.set_yticks(table.index, labels)
    ax.invert_yaxis()
    ax.set(xlabel=f"{_ERROR}, after alignment", xmargin=0.08)
    canvas.legend(loc="outside upper center", ncols=3)
    return table
