"""How many genes change, and how (Singer and Hughey 2019, Figs. 1, 4, S2 and S7).

These follow the paper's conventions: an amplitude runs from trough to peak, which is twice ours,
and a phase advance is positive, which is the opposite of `peak_shift`.
"""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from circaflow import plots
from circaflow.papers.panels import remark
from circaflow.papers.results import NothingToDrawError, Results, first_contrast
from circaflow.plots.callouts import call_out
from circaflow.plots.overlaps import venn
from circaflow.plots.theme import INK, MARKERS, RED
from circaflow.rhythm.calls import call_genes, resolve_cutoffs
from circaflow.stats import circular

_AMPLITUDE = "Change in amplitude (log₂, trough to peak)"
_ADVANCE = "Phase advance (h)"
_CUTOFFS = (0.01, 0.05, 0.1, 0.2)
_CLASSES = {
    "rhythm": "Rhythmic",
    "differential_rhythm": "Diff. rhythmic",
    "differential_expression": "Diff. expressed",
}


def paper_changes(results: Results) -> pd.DataFrame:
    """The tested genes' changes by the spline, on the paper's scales."""
    table = results.genes("differential_rhythm").dropna(subset="q")
    return table[["symbol", "contrast", "p", "q", "significant"]].assign(
        trough_to_peak_change=2 * table["spline_amplitude_change"],
        phase_advance=-table["spline_peak_shift"],
    )


def classes(results: Results) -> pd.DataFrame:
    """Each analysed gene's call in the three result tables."""
    tables = {name: results.genes(name) for name in _CLASSES}
    calls = pd.DataFrame({name: table["significant"].eq(True) for name, table in tables.items()})
    return calls.loc[tables["rhythm"]["q"].dropna().index]


def _volcano(
    canvas: SubFigure, table: pd.DataFrame, effect: str, label: str, test: str, named: int
) -> pd.DataFrame:
    table = table.dropna(subset=[effect, "q"])
    if table.empty:
        raise NothingToDrawError("No gene qualifies for this comparison.")
    ax = canvas.subplots()
    plots.volcano(ax, table[effect], table["q"], table["significant"])
    best = table[table["significant"]].nsmallest(named, "p")
    call_out(ax, best[effect], -np.log10(best["q"].clip(lower=1e-300)), best["symbol"])
    ax.set_xlim(1.5 * np.array(ax.get_xlim()))
    ax.set(xlabel=label, ylabel=f"-log₁₀ q, differential {test}")
    contrast = table["contrast"].iloc[0].replace("_vs_", " against ")
    remark(ax, f"{contrast}\n{table['significant'].sum():,} of {len(table):,} genes significant")
    return table[["symbol", "contrast", effect, "q", "significant"]]


def amplitude_volcano(canvas: SubFigure, results: Results) -> pd.DataFrame:
    changes = paper_changes(results)
    return _volcano(canvas, changes, "trough_to_peak_change", _AMPLITUDE, "rhythm", 16)


def phase_volcano(canvas: SubFigure, results: Results) -> pd.DataFrame:
    label = f"{_ADVANCE}, of genes rhythmic in both"
    table = _volcano(canvas, paper_changes(results), "phase_advance", label, "rhythm", 16)
    canvas.axes[0].set(xlim=(-19.5, 19.5), xticks=range(-12, 13, 6))
    return table


def level_volcano(canvas: SubFigure, results: Results) -> pd.DataFrame:
    table = results.genes("differential_expression")
    return _volcano(canvas, table, "log2_fold_change", "Fold change (log₂)", "expression", 10)


def overlap(canvas: SubFigure, results: Results) -> pd.DataFrame:
    members = classes(results)
    cutoffs = resolve_cutoffs(results.fit.record, results.settings["cutoffs"])
    names = {
        name: f"{text}\n{members[name].sum():,} at q ≤ {cutoffs[name]:g}"
        for name, text in _CLASSES.items()
    }
    ax = canvas.subplots()
    regions = venn(ax, members.rename(columns=names))
    if cutoffs["amplitude"]:
        remark(ax, f"Rhythms of at least {2 * cutoffs['amplitude']:g} log₂ from trough to peak")
    return regions.set_axis([*_CLASSES, "genes"], axis=1)


def _changed(results: Results) -> pd.DataFrame:
    table = paper_changes(results).loc[lambda genes: genes["significant"]]
    if table.empty:
        raise NothingToDrawError(f"{results.label} has no differentially rhythmic gene.")
    return table


def _histogram(ax: Axes, values: pd.Series, reach: float, label: str, centre: float) -> None:
    plots.histogram(ax, values, np.linspace(-reach, reach, 25), counted="Diff. rhythmic genes")
    ax.axvline(0, color=INK, lw=0.6)
    ax.axvline(centre, color=RED, lw=1, ls="--")
    ax.set(xlabel=label, xlim=(-reach, reach))
    ax.locator_params(axis="x", nbins=5)


def amplitude_histogram(canvas: SubFigure, results: Results) -> pd.DataFrame:
    table, ax = _changed(results).drop(columns="phase_advance"), canvas.subplots()
    change = table["trough_to_peak_change"]
    _histogram(ax, change, 1.05 * change.abs().max(), _AMPLITUDE, change.median())
    remark(ax, f"{_span(table)}; median {change.median():+.2f} (dashed)")
    return table


def phase_histogram(canvas: SubFigure, results: Results) -> pd.DataFrame:
    table, ax = _changed(results), canvas.subplots()
    # The result table withholds a shift unless both sides cycle. The paper shows every gene's.
    shift = results.fit.contrasts[table["contrast"].iloc[0]]["spline_peak_shift"]
    table = table.assign(phase_advance=-shift).drop(columns="trough_to_peak_change")
    mean = float(circular.difference(circular.mean(table["phase_advance"]), 0))
    _histogram(ax, table["phase_advance"], 12, _ADVANCE, mean)
    ax.set_xticks(range(-12, 13, 6))
    remark(ax, f"{_span(table)}; circular mean {mean:+.1f} h (dashed)")
    return table


def _span(table: pd.DataFrame) -> str:
    return (
        f"From the lower to the upper quartile of {table['contrast'].iloc[0]}\n{len(table)} genes"
    )


def sensitivity(canvas: SubFigure, results: Results) -> pd.DataFrame:
    """Count the calls of each step as its own cutoff, and that of the step before, vary."""
    steps, rows = list(_CLASSES), []
    for ax, before, step in zip(canvas.subplots(1, 2), steps, steps[1:], strict=False):
        for earlier, colour, marker in zip(_CUTOFFS, plots.COLOURS, MARKERS, strict=False):
            tables = call_genes(results.fit, results.settings["cutoffs"] | {before: earlier})
            q = first_contrast(getattr(tables, step))["q"]
            counts = [int((q <= cutoff).sum()) for cutoff in _CUTOFFS]
            ax.plot(_CUTOFFS, counts, color=colour, marker=marker, label=f"{earlier:g}")
            rows += [(step, before, earlier, *pair) for pair in zip(_CUTOFFS, counts, strict=True)]
        ax.set(xlabel=f"q cutoff, {_CLASSES[step].lower()}", ylabel=f"{_CLASSES[step]} genes")
        ax.set(xticks=_CUTOFFS, ylim=(0, None))
        title = f"q cutoff,\n{_CLASSES[before].lower()}"
        ax.legend(title=title, title_fontsize=7, loc="center left", bbox_to_anchor=(1, 0.5))
    return pd.DataFrame(rows, columns=["step", "earlier_step", "earlier_cutoff", "cutoff", "genes"])
