"""Untimed cohorts on their inferred phases (Anafi et al. 2017, Figs. 2 to 4, S4 and S5)."""

import numpy as np
import pandas as pd
from matplotlib.figure import SubFigure

from circaflow import plots
from circaflow.annotation import FIGURE_CLOCK
from circaflow.ordering import accuracy
from circaflow.ordering.agreement import FEWEST_TIMES
from circaflow.papers.panels import (
    EXPRESSION,
    INTERNAL_TIME,
    gene_panels,
    hours_against_hours,
    remark,
)
from circaflow.papers.results import NothingToDrawError, Results
from circaflow.plots.callouts import call_out
from circaflow.plots.theme import BLUE, COLOURS, FAINT, GREY, RED, shortened
from circaflow.rhythm.calls import cycles_in
from circaflow.study.design import suffixed

_PAPER_LUNG_GENES = ("CLOCK", "CRY1", "CRY2", "ADAM9", "EFNB2", "ACE")
_PANELS = 6
_SETS_SHOWN = 15
_SET_Q = 0.1


def peaks_at_two_sites(canvas: SubFigure, sites: list[Results]) -> pd.DataFrame:
    for site in sites:
        site.require_ordered()
    table = sites[0].genes("peak_agreement")
    if len(table) < FEWEST_TIMES:
        raise NothingToDrawError(f"Only {len(table)} genes cycle in both cohorts.")
    ax, x, y = canvas.subplots(), table["aligned_peak_time"], table["peak_time"]
    hours_against_hours(ax, x, y)
    ax.set(xlabel=f"{sites[1].label},\naligned peak (h)")
    ax.set(ylabel=f"{sites[0].label},\npeak (h, internal time)")
    named = table.index if len(table) <= 20 else table.index[table["symbol"].isin(FIGURE_CLOCK)]
    call_out(ax, x[named], y[named], table["symbol"][named], (0.3, 0.72))
    figures = accuracy(x, y)
    remark(
        ax,
        f"{len(table):,} genes cycle in both\ncircular correlation "
        f"{figures['circular_correlation']:.2f}, median gap {figures['median_error']:.2f} h",
    )
    return table


def genes_at_two_sites(canvas: SubFigure, sites: list[Results]) -> pd.DataFrame:
    """The paper's genes where they cycle in both cohorts, and then the strongest others."""
    for site in sites:
        site.require_ordered()
    rhythms = [site.genes("rhythm").dropna(subset="p") for site in sites]
    weaker = pd.concat([table["p"] for table in rhythms], axis=1, join="inner").max(axis=1)
    in_both = (
        rhythms[0]
        .index[rhythms[0]["significant"]]
        .intersection(rhythms[1].index[rhythms[1]["significant"]])
    )
    preferred = [gene for gene in sites[0].find(_PAPER_LUNG_GENES) if gene in in_both]
    genes = list(dict.fromkeys([*preferred, *weaker.nsmallest(_PANELS).index]))[:_PANELS]
    is_distinct = sites[0].label != sites[1].label
    by_name = {site.label if is_distinct else site.name: site for site in sites}
    parts = [site.values(genes, phase=site.phases["phase"], group=n) for n, site in by_name.items()]
    table = pd.concat(parts, ignore_index=True)
    table["expression"] -= table.groupby(["gene", "group"])["expression"].transform("mean")
    colours = dict(zip(by_name, (BLUE, COLOURS[2]), strict=True))
    y_label = "Expression (log₂, centred)"
    gene_panels(
        canvas, table, "phase", INTERNAL_TIME, colours, y_label=y_label, key_at="upper center"
    )
    return table


def _normal_tissue(canvas: SubFigure, results: Results, genes: list[str]) -> pd.DataFrame:
    groups = results.groups
    reference = groups.cat.categories[0]
    table = results.values(genes, phase=results.phases["phase"], group=groups)
    table = table[table["group"] == reference]
    gene_panels(
        canvas, table, "phase", INTERNAL_TIME, y_label=f"{EXPRESSION}, {reference}".rstrip(", ")
    )
    return table


def clock_genes(canvas: SubFigure, results: Results) -> pd.DataFrame:
    results.require_ordered()
    return _normal_tissue(canvas, results, list(results.find(FIGURE_CLOCK))[:_PANELS])


def _cyclers(results: Results) -> pd.DataFrame:
    """The genes that cycle in the reference, with their amplitude in it and in the next group."""
    results.require_ordered()
    if left_out := results.ordering.get("left_out"):
        raise NothingToDrawError(
            f"In {results.label}, {' and '.join(left_out)} could not be ordered, so no rhythm can "
            "be said to be lost there."
        )
    rhythm, (reference, other, *_) = results.genes("rhythm"), results.conditions.points
    table = rhythm[["symbol"]].assign(
        reference_amplitude=rhythm[f"amplitude_{reference}"],
        other_amplitude=rhythm[f"amplitude_{other}"],
    )
    keep = cycles_in(rhythm, reference)
    if results.has("differential_rhythm"):
        changes = results.genes("differential_rhythm")
        table = table.assign(p=changes["p"], q=changes["q"], lost=changes["change"] == "loss")
        keep |= table["lost"]
    if not keep.any():
        raise NothingToDrawError(f"No gene cycles in the group {reference!r}.")
    return table[keep]


def amplitudes(canvas: SubFigure, results: Results) -> pd.DataFrame:
    table, (reference, other, *_) = _cyclers(results), results.conditions.points
    ax, x, y = canvas.subplots(), table["reference_amplitude"], table["other_amplitude"]
    colours = {"not shown to be lost": GREY, "lost": RED}
    plots.scatter(ax, x, y, np.where(table["lost"], *reversed(colours)), colours)
    reach = 0, 1.15 * max(x.max(), y.max())
    for slope, name in [(1, "equal"), (0.5, "halved")]:
        ax.axline((0, 0), slope=slope, color=FAINT, lw=0.8, zorder=0)
        ax.text(reach[1], 0.93 * slope * reach[1], name, size=6, color=GREY, ha="right", va="top")
    ax.set(xlim=reach, xlabel=f"Amplitude (log₂), {reference}")
    ax.set(ylim=reach, ylabel=f"Amplitude (log₂), {other}")
    named = table[table["lost"]].nsmallest(8, "p").index
    plots.label_points(ax, x[named], y[named], table["symbol"][named])
    plots.legend(ax, colours, loc="upper left")
    remark(
        ax, f"{table['lost'].sum():,} of {len(table):,} rhythms lost ({table['lost'].mean():.0%})"
    )
    return table


def lost_genes(canvas: SubFigure, results: Results) -> pd.DataFrame:
    genes = _cyclers(results).query("lost").nsmallest(3, "p")
    if genes.empty:
        raise NothingToDrawError(f"No rhythm was shown to be lost in {results.label}.")
    table = results.values(genes.index, phase=results.phases["phase"], group=results.groups)
    colours = plots.colours_of(results.conditions.points)
    titles = genes["q"].map("q = {:.2g}".format).to_dict()
    gene_panels(canvas, table, "phase", INTERNAL_TIME, colours, titles=titles)
    return table


def output_gene(canvas: SubFigure, results: Results) -> pd.DataFrame:
    """SLC2A2 as in the paper, or else the clearest rhythm of a gene outside the clock."""
    results.require_ordered()
    reference, rhythm = next(iter(results.conditions.points)), results.genes("rhythm")
    p = rhythm.loc[cycles_in(rhythm, reference), suffixed("p", reference)]
    others, wanted = p.drop(results.find(FIGURE_CLOCK), errors="ignore"), results.find(["SLC2A2"])
    table = _normal_tissue(canvas, results, [*wanted, *others.nsmallest(1).index][:1])
    if wanted.empty:
        canvas.axes[0].set_title(f"{table['symbol'].iloc[0]} (the paper's SLC2A2 is not measured)")
    return table


def phase_sets(canvas: SubFigure, results: Results) -> pd.DataFrame:
    results.require_ordered()
    table = results.table("phase_sets")
    if table.empty:
        raise NothingToDrawError(
            f"No gene set holds enough of the cycling genes of {results.label}."
        )
    table = table[table["condition"].isin(table["condition"].iloc[:1])]
    shown, ax = table.nsmallest(_SETS_SHOWN, "p").sort_values("peak_time"), canvas.subplots()
    places, colours = np.arange(len(shown)), {f"q ≤ {_SET_Q}": BLUE, f"q > {_SET_Q}": GREY}
    spread = np.sqrt(-2 * np.log(shown["concentration"].clip(1e-3, 1))) * 12 / np.pi
    for day in (-24, 0, 24):
        centre = shown["peak_time"] + day
        ax.hlines(places, centre - spread, centre + spread, color=FAINT, lw=2)
    plots.scatter(ax, shown["peak_time"], places, np.where(shown["q"] <= _SET_Q, *colours), colours)
    names = shown["set"].str.replace(r"^(REACTOME|HALLMARK|GOBP)_", "", regex=True)
    names = names.str.replace("_", " ").map(lambda name: shortened(name, 42))
    # The layout leaves the longest name too little room, so spaces take the cut.
    ax.set_yticks(places, "    " + names + " (" + shown["genes"].astype(str) + ")", size=6)
    ax.set(xlim=(0, 24), xticks=range(0, 25, 6), ylim=(len(shown) - 0.4, -0.6))
    ax.set_xlabel("Mean peak ± circular SD (h, internal time)")
    plots.legend(ax, colours, loc="upper left", bbox_to_anchor=(1, 1))
    remark(ax, f"The {len(shown)} best of {len(table):,} sets (cycling genes in brackets)")
    return table


def phase_distribution(canvas: SubFigure, results: Results) -> pd.DataFrame:
    results.require_ordered()
    ax, phase = canvas.add_subplot(projection="polar"), results.phases["phase"].dropna()
    counts = plots.rose(ax, phase, bins=12)
    starts = np.arange(0, 24, 0.25)
    busiest = ((phase.to_numpy() - starts[:, None]) % 24 < 12).mean(axis=1).max()
    ax.set_xlabel(f"Samples by internal time\n{busiest:.0%} in the busiest 12 h", size=7)
    return pd.DataFrame({"from": range(0, 24, 2), "to": range(2, 25, 2), "samples": counts})
