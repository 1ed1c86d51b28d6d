"""Simulated data: Figs. 2, S3 and S4 of Singer and Hughey (2019), and each preset's errors."""

import numpy as np
import pandas as pd
from matplotlib.figure import SubFigure
from matplotlib.ticker import FuncFormatter

from circaflow import plots
from circaflow.evaluation.error_rates import FALSE_DISCOVERY_RATE
from circaflow.evaluation.simulation import even_samples
from circaflow.papers.methods import METHODS
from circaflow.papers.panels import key
from circaflow.papers.results import Results
from circaflow.plots.theme import BLUE, DIVERGING, GREY, INK, RED, SEQUENTIAL
from circaflow.simulation import simulate_study
from circaflow.simulation.paper import CELL

_SCORES = {"auc": "AUC", "true_positive_rate": "True positive rate"}
_TESTS = {"rhythm": "Rhythmic genes", "differential_rhythm": "Differentially rhythmic genes"}


def _paper_preset(results: Results, name: str) -> pd.DataFrame:
    table = results.table(name)
    return table[table["preset"] == table["preset"].max()]  # `published`, if it was simulated


def _heatmaps(
    canvas: SubFigure, cells: pd.DataFrame, score: str, label: str, limits: tuple[float, float]
) -> None:
    """A panel for each mean amplitude. A lost rhythm has no shift, and sits in the first column."""
    cells, is_signed = cells.fillna({"peak_shift": 0}), limits[0] < 0
    changes = sorted(set(cells["amplitude_change"]), reverse=True)
    shifts, means = sorted(set(cells["peak_shift"])), cells.groupby("mean_amplitude")
    axes = canvas.subplots(1, means.ngroups, sharey=True)
    for ax, (mean, own) in zip(axes, means, strict=True):
        grid = own.pivot(index="amplitude_change", columns="peak_shift", values=score)
        grid = grid.reindex(index=changes, columns=shifts).to_numpy()
        names = ([f"{value:g}" for value in values] for values in (changes, shifts))
        palette = DIVERGING if is_signed else SEQUENTIAL
        image = plots.heatmap(ax, grid, *names, limits=limits, palette=palette)
        image.set_cmap(image.cmap.with_extremes(bad="white"))
        for row, column in np.argwhere(np.isfinite(grid)):
            level = np.interp(grid[row, column], limits, (0, 1))
            is_dark = abs(level - 0.5) > 0.3 if is_signed else level < 0.55
            text = f"{round(100 * grid[row, column])}"
            colour = "white" if is_dark else INK
            ax.text(column, row, text, ha="center", va="center", size=5.3, color=colour)
        ax.set(title=f"Mean amplitude {mean:g}", xlabel="Change in phase (h)")
    axes[0].set_ylabel("Change in amplitude\n(units of the noise's SD)")
    percent = FuncFormatter(lambda value, _: f"{100 * value:.3g}")
    canvas.colorbar(image, ax=axes, label=f"{label} (%)", aspect=16, pad=0.02, format=percent)


def _detection(canvas: SubFigure, results: Results, score: str, lowest: float) -> pd.DataFrame:
    cells = _paper_preset(results, "detection").query("method == 'limorhyde'")
    _heatmaps(canvas, cells, score, _SCORES[score], (lowest, 1))
    return cells[["preset", *CELL, "genes", score]]


def area_under_curve(canvas: SubFigure, results: Results) -> pd.DataFrame:
    return _detection(canvas, results, "auc", 0.5)


def true_positive_rate(canvas: SubFigure, results: Results) -> pd.DataFrame:
    return _detection(canvas, results, "true_positive_rate", 0)


def method_differences(canvas: SubFigure, results: Results) -> pd.DataFrame:
    table = _paper_preset(results, "detection").set_index(["method", "preset", *CELL])
    cells = (table.loc["limorhyde"] - table.loc["dodr"])[list(_SCORES)]
    cells = cells.add_suffix("_difference").reset_index()
    parts = canvas.subfigures(2, 1, squeeze=False).ravel()
    for part, (score, label) in zip(parts, _SCORES.items(), strict=True):
        column = f"{score}_difference"
        reach = max(cells[column].abs().max(), 0.01)
        _heatmaps(part, cells, column, f"Δ {label}", (-reach, reach))
    return cells


def example_and_null(canvas: SubFigure, results: Results) -> pd.DataFrame:
    settings, table = results.settings, _paper_preset(results, "null")
    first, *axes = canvas.subplots(1, 3)
    samples = even_samples(settings["time_points"], settings["replicates"])
    gene = simulate_study(
        1, samples, rhythmic=1, differential=1, amplitude=2.5, amplitude_change=-1, peak_shift=4,
        seed=settings["seed"],
    )  # fmt: skip
    truth, hours = gene.truth.iloc[0], np.linspace(0, 24, 97)
    curves = {
        name: (hours, height * np.cos((hours - truth["peak_time"] - shift) * np.pi / 12))
        for name, height, shift in [("wild-type", 2.5, 0), ("knockout", 1.5, 4)]
    }
    values = gene.expression.iloc[0] - truth["mean"]
    colours = plots.time_course(first, samples["time"], values, samples["condition"], curves)
    first.set(xlabel="Time (h)", ylabel="Expression", title="Mean amplitude 2, Δ -1, shift 4 h")
    first.set_ylim(None, first.get_ylim()[1] + 1.5)
    plots.legend(first, colours, loc="upper center", ncols=2)
    for ax, (kind, own) in zip(axes, table.groupby("kind"), strict=True):
        for method, name in METHODS.items():
            shares = own[own["method"] == method].set_index("p")["share"]
            ax.plot(shares, label=f"{name}: {shares.get(0.05):.1%} at p ≤ 0.05", lw=1)
        ax.plot([0, 1], [0, 1], color=GREY, lw=0.6, ls="--")
        title = f"{own['genes'].iloc[0]:,} {kind.replace('not_', 'non-')} genes"
        ax.set(title=title, xlabel="p-value of a changed rhythm", ylabel="Cumulative share")
        ax.legend(loc="upper left", fontsize=6, handlelength=1)
        ax.set_ylim(0, 1.15)
    return table


def error_rates(canvas: SubFigure, results: Results) -> pd.DataFrame:
    runs = results.table("error_rates").loc[lambda table: table["test"].isin(_TESTS)]
    groups = runs.groupby(["test", "preset", "scenario"], sort=False)
    table = groups[["false_share", "true_calls"]].agg(["mean", "std"])
    table.columns = [name if kind == "mean" else f"{name}_sd" for name, kind in table.columns]
    table, scenarios = table.sort_index(), runs["scenario"].unique()
    colours, places = {"published": RED, "calibrated": BLUE}, np.arange(len(scenarios))
    for (errors, found), test in zip(canvas.subplots(2, 2, sharey=True), _TESTS, strict=True):
        for (preset, colour), offset in zip(colours.items(), (-0.19, 0.19), strict=True):
            own = table.loc[test, preset].reindex(scenarios).fillna(0)
            for ax, column, unit in [(errors, "false_share", 100), (found, "true_calls", 1)]:
                lengths, spread = unit * own[column], unit * own[f"{column}_sd"]
                whiskers = {"xerr": spread, "error_kw": {"lw": 0.6, "ecolor": INK}}
                ax.barh(places + offset, lengths, 0.38, color=colour, **whiskers)
        errors.axvline(100 * FALSE_DISCOVERY_RATE, color=INK, lw=0.7, ls="--")
        errors.set(title=_TESTS[test], xlabel="False calls at q ≤ 0.1 (%), mean ± SD")
        found.set(title=_TESTS[test], xlabel="True calls at q ≤ 0.1, mean ± SD")
    errors.set_yticks(places, scenarios)
    errors.invert_yaxis()
    key(canvas, colours, "upper center")
    return table
