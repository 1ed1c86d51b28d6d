"""Putting the report together."""

import json
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.figure import Figure

from circaflow import plots
from circaflow.report import ordering_figures, quality_figures, result_figures
from circaflow.report.analysis import Analysis, spaced
from circaflow.report.browser import browser_data
from circaflow.report.citations import Citations
from circaflow.report.curves import GeneCurves
from circaflow.report.findings import summarise_changes, summarise_rhythms
from circaflow.tables import atomic_path
from circaflow.tables.layout import PathLike

_HERE = Path(__file__).parent
_DPI = 200  # of the point clouds and heatmaps inside an SVG
_LIMITS = {
    "contrasts": quality_figures.MOST_CONTRASTS,
    "conditions": result_figures.MOST_CONDITIONS,
    "heatmap_genes": result_figures.HEATMAP_GENES,
}


@dataclass(frozen=True)
class Report:
    html: bytes
    figures: dict[str, bytes]
    """Each figure as SVG, by name."""

    def write(self, page: PathLike, figure_folder: PathLike) -> None:
        for name, drawing in self.figures.items():
            with atomic_path(Path(figure_folder) / f"{name}.svg") as partial:
                partial.write_bytes(drawing)
        with atomic_path(page) as partial:
            partial.write_bytes(self.html)


def build_report(analysis: Analysis) -> Report:
    """Draw the figures, pack the genes and fill in the page."""
    curves = GeneCurves(analysis)
    with plots.style():
        figures = {
            name: plots.figure_bytes(figure, "svg", _DPI)
            for name, figure in _figures(analysis, curves)
            if figure is not None
        }
    data = browser_data(analysis, curves)
    template = _environment().get_template("report.html")
    pieces = template.generate(
        analysis=analysis,
        design=analysis.design,
        settings=analysis.settings,
        ordering=analysis.ordering,
        tables=analysis.tables,
        curves=curves,
        rhythms=summarise_rhythms(analysis),
        changes=[summarise_changes(*each) for each in enumerate(analysis.comparisons, 1)],
        sampling=quality_figures.sampling_table(analysis),
        figures={name: b64encode(drawing).decode() for name, drawing in figures.items()},
        limits=_LIMITS,
        citations=Citations(),
        run_json=json.dumps(analysis.run, indent=2, ensure_ascii=False),
        data=data,
        # With no `<`, no name can close the script element or open a comment in it.
        data_json=Markup(json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")),
    )
    return Report(b"".join(piece.encode() for piece in pieces), figures)


def _figures(analysis: Analysis, curves: GeneCurves) -> Iterator[tuple[str, Figure | None]]:
    yield "sampling", quality_figures.sampling(analysis)
    yield "samples", quality_figures.sample_overview(analysis)
    yield "components", quality_figures.components(analysis)
    yield "told_time", quality_figures.told_time(analysis)
    yield "p_values", quality_figures.p_values(analysis)
    yield "phases", ordering_figures.phase_circle(analysis)
    yield "clock_correlation", ordering_figures.clock_correlation(analysis)
    yield "heatmap", result_figures.rhythm_heatmap(analysis, curves)
    yield "peak_times", result_figures.peak_times(analysis)
    for number, comparison in enumerate(analysis.comparisons[: quality_figures.MOST_CONTRASTS], 1):
        yield f"changes_{number}", result_figures.changes(analysis, comparison)


def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        lstrip_blocks=True,
        optimized=False,  # each template runs once, so compiling is what takes the time
    )
    environment.filters |= {"whole": "{:,.0f}".format, "percent": _percent, "brief": _brief}
    environment.filters |= {
        "spaced": spaced,
        "one_line": lambda text: Markup(" ".join(text.split())),
    }
    environment.filters["counted"] = lambda count, noun: f"{count:,} {noun}{'s' * int(count != 1)}"
    environment.globals["static"] = lambda name: Markup(
        (_HERE / "static" / name).read_text("utf-8")
    )
    return environment


def _percent(share: float) -> str:
    """A share to two figures.

    >>> _percent(0.1), _percent(0.00123), _percent(1)
    ('10%', '0.12%', '100%')
    """
    return f"{float(f'{100 * share:.2g}'):g}%"


def _brief(number: float, digits: int = 2) -> str:
    return "" if np.isnan(number) else f"{float(f'{number:.{digits}g}') + 0:g}"
