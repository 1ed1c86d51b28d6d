"""Single genes in timed studies (Singer and Hughey 2019, Figs. 1E, 4A, 4B, 4F and S8)."""

from itertools import product

import numpy as np
import pandas as pd
from matplotlib.figure import SubFigure

from circaflow import plots
from circaflow.papers.differences import classes
from circaflow.papers.panels import EXPRESSION, gene_panels, gene_title, grid_of_axes
from circaflow.papers.results import NothingToDrawError, Results
from circaflow.plots.theme import BLUE, FAINT, RED, SEQUENTIAL
from circaflow.stats.linear_model import fit_linear_model

_TIME = "Time (h)"


def _examples(results: Results, *preferred: str) -> dict[str, str]:
    """A gene of each class: the paper's if it is in that class here, or else the strongest."""
    rhythmic, changed, shifted = (column for _, column in classes(results).items())
    kinds = {
        "rhythmic only": ("rhythm", rhythmic & ~changed & ~shifted),
        "diff. rhythmic": ("differential_rhythm", changed),
        "diff. expressed only": ("differential_expression", shifted & ~rhythmic & ~changed),
    }
    chosen = {}
    for symbol, (kind, (table, members)) in zip(preferred, kinds.items(), strict=True):
        ranked = results.genes(table)["p"][members.index[members]].sort_values(kind="stable").index
        for gene in [*ranked.intersection(results.find([symbol])), *ranked][:1]:
            chosen[gene] = kind
    return chosen


def by_condition(canvas: SubFigure, results: Results) -> pd.DataFrame:
    genes, groups = _examples(results, "Per2", "Per3", "Hectd2"), results.groups
    table = results.values(genes, time=results.study.samples["time"], group=groups)
    colours, dark = plots.colours_of(groups.cat.categories), results.settings["dark_phase"]
    gene_panels(canvas, table, "time", _TIME, colours, titles=genes, dark=dark)
    return table.assign(kind=table["gene"].map(genes))


def _age(results: Results) -> pd.Series:
    """The continuous condition, which in the paper is age."""
    name = results.conditions.contrasts[0].name
    return pd.to_numeric(results.study.samples[name])


def _donors(results: Results) -> tuple[pd.DataFrame, dict[str, str], pd.Series]:
    genes, age = _examples(results, "PER3", "TRIB2", "ARHGAP10"), _age(results)
    halves = np.where(age <= age.median(), "≤", ">")
    group = [f"{age.name} {sign} {age.median():g}" for sign in halves]
    columns = {"time": results.study.samples["time"], "condition": age, "group": group}
    table = results.values(genes, **columns).sort_values("condition", kind="stable")
    table = pd.concat([table[table["gene"] == gene] for gene in genes])
    return table.assign(kind=table["gene"].map(genes)), genes, age


def by_age(canvas: SubFigure, results: Results) -> pd.DataFrame:
    table, genes, age = _donors(results)
    axes = grid_of_axes(canvas, len(genes), 3)
    for ax, (gene, rows) in zip(axes, table.groupby("gene", sort=False), strict=True):
        x, y = rows["condition"], rows["expression"]
        plots.scatter(ax, x, y, alpha=0.7)
        ax.plot(x, np.polyval(np.polyfit(x, y, 1), x), color=RED)
        ax.set(title=gene_title(rows, genes[gene]), xlabel=str(age.name).capitalize())
    axes[0].set_ylabel(EXPRESSION)
    return table.drop(columns=["time", "group"])


def by_age_group(canvas: SubFigure, results: Results) -> pd.DataFrame:
    table, genes, _ = _donors(results)
    gene_panels(canvas, table, "time", _TIME, plots.colours_of(table["group"]), titles=genes)
    return table


def expected_surfaces(canvas: SubFigure, results: Results) -> pd.DataFrame:
    """The fitted model over time and the condition, with covariates at their means."""
    genes = results.genes("differential_rhythm").dropna(subset="q").nsmallest(3, "p")
    if genes.empty:
        raise NothingToDrawError(f"{results.label} has no gene that was tested for a change.")
    model = results.data.model
    values = results.study.expression.loc[genes.index, model.samples].to_numpy()
    coefficients = fit_linear_model(values, model.design).coefficients
    age = _age(results)[model.samples]
    ages, hours = np.linspace(age.min(), age.max(), 25), np.linspace(0, 24, 49)
    weights = np.c_[np.ones(len(ages)), (ages - age.mean()) / age.std()]
    rows = np.array(
        [model.mean_rows(w) + model.basis.columns(hours) @ model.curve_rows(w) for w in weights]
    )
    surfaces = np.einsum("atc,gc->gat", rows, coefficients[:, : rows.shape[2]])
    axes = grid_of_axes(canvas, len(genes), 3, sharey=True)
    for ax, gene, surface in zip(axes, genes.itertuples(), surfaces, strict=True):
        bands = ax.contourf(hours, ages, surface, 12, cmap=SEQUENTIAL)
        canvas.colorbar(bands, ax=ax, label=EXPRESSION if ax is axes[-1] else "", aspect=16)
        ax.set(title=f"{gene.symbol}, q = {gene.q:.2g}", xlabel=_TIME, xticks=range(0, 25, 6))
    axes[0].set_ylabel(str(age.name).capitalize())
    table = pd.DataFrame(product(genes.index, ages, hours), columns=["gene", "condition", "time"])
    table.insert(1, "symbol", table["gene"].map(genes["symbol"]))
    return table.assign(expected=surfaces.ravel())


def by_subject(canvas: SubFigure, results: Results) -> pd.DataFrame:
    """The strongest genes in each subject, then the p-values of all. The table is of all genes."""
    rhythm, samples = results.genes("rhythm").dropna(subset="q"), results.study.samples
    genes = rhythm.nsmallest(3, "p")
    subject = samples[results.settings["subject"]]
    points = results.values(genes.index, time=samples["time"], subject=subject)
    *axes, last = canvas.subplots(1, len(genes) + 1)
    for ax, (gene, rows) in zip(axes, points.groupby("gene", sort=False), strict=True):
        lines = rows.pivot_table("expression", "time", "subject")
        ax.plot(lines.index, lines, color=FAINT, lw=0.7)
        ax.plot(lines.index, lines.mean(axis=1), color=BLUE, marker="o")
        ax.set(title=gene_title(rows, f"q = {genes.loc[gene, 'q']:.1g}"), xlabel=_TIME)
    axes[0].set_ylabel(f"{EXPRESSION},\neach subject and the mean")
    plots.p_value_histogram(last, rhythm["p"])
    last.set_title(f"{(rhythm['q'] <= 0.05).sum():,} of {len(rhythm):,} genes\nat q ≤ 0.05")
    return rhythm[["symbol", "p", "q"]].sort_values("p", kind="stable")
