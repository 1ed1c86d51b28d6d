"""Every figure: what it shows, which results it reads, and where it departs from its paper."""

from dataclasses import dataclass

# The roles that a config gives to its studies, and the data that had that role in the paper.
PAPER_DATA = {
    "two_conditions": "GSE73552",
    "method_comparison": "six knockout studies",
    "continuous": "both areas of GSE71620",
    "repeated_measures": "GSE35635",
    "time_course": "GSE11923",
    "time_of_death": "GSE71620",
    "tissues": "GSE54650",
    "two_sites": "two sites of GSE23546",
    "phase_sets": "GSE23546",
    "phase_distribution": "GSE23546",
    "tumours": "GSE25097",
    "output_gene": "GSE25097",
}
SIMULATED = ("simulation", "error_rates")
_PAPERS = {"limorhyde": "LimoRhyde", "cyclops": "CYCLOPS"}


@dataclass(frozen=True)
class Entry:
    """One figure.

    Parameters
    ----------
    draw
        ``module.function`` in this package. It takes a canvas and a study's `Results`, and
        returns the table behind the figure.
    reads
        Tables of each study in the `role`; ``study``, ``fit`` and ``ordering`` are its matrix,
        its rhythm fit and its verdict.
    size
        In inches, for one study.
    layout
        Studies go ``across`` or ``down`` the page, or `draw` takes them all ``together``.
    """

    name: str
    role: str
    draw: str
    reads: str
    title: str
    size: tuple[float, float] = (3.5, 2.9)
    layout: str = "across"
    reconstruction: str = ""

    @property
    def heading(self) -> str:
        """The title, after the figure's number in its paper if it has one."""
        paper, _, number = self.name.partition("_")
        if paper not in _PAPERS or len(number) > 2:
            return self.title
        return f"{_PAPERS[paper]} Fig. {number.upper()}. {self.title}"


_CALLS = "rhythm differential_rhythm differential_expression"
_PHASES = "study ordering phases"
_ROW = (7.2, 2.3)
_SUPPLEMENT = "drawn from the text, without the supplement."
_GRID = "the paper does not list its amplitudes and shifts, so the grid is ours."
_QUARTILES = "a spline model at the quartiles stands for the paper's two halves of the donors."
_LEGEND = "drawn from the text, without the figure's legend."

# fmt: off
_ENTRIES = [
    Entry("limorhyde_1a", "two_conditions", "differences.amplitude_volcano", "differential_rhythm",
          "Changes in amplitude"),
    Entry("limorhyde_1b", "two_conditions", "differences.phase_volcano", "differential_rhythm",
          "Changes in acrophase"),
    Entry("limorhyde_1c", "two_conditions", "differences.level_volcano", "differential_expression",
          "Changes in mean expression"),
    Entry("limorhyde_1d", "two_conditions", "differences.overlap", f"fit {_CALLS}",
          "Classes of genes"),
    Entry("limorhyde_1e", "two_conditions", "examples.by_condition", f"study {_CALLS}",
          "A gene of each class", _ROW, "down"),
    Entry("limorhyde_2a", "simulation", "simulations.area_under_curve", "detection",
          "Detecting changed rhythms: area under the ROC curve", _ROW, "down", _GRID),
    Entry("limorhyde_2b", "simulation", "simulations.true_positive_rate", "detection",
          "Detecting changed rhythms: share with p ≤ 0.01", _ROW, "down", _GRID),
    Entry("limorhyde_3a", "method_comparison", "methods.q_values", "dodr agreement",
          "LimoRhyde against DODR", (3.0, 3.0)),
    Entry("limorhyde_3b", "method_comparison", "methods.kappa", "agreement",
          "Agreement with DODR", (4.0, 2.9), "together"),
    Entry("limorhyde_3c", "method_comparison", "methods.calls", "agreement permutation",
          "Calls on true labels", (4.0, 2.9), "together"),
    Entry("limorhyde_3d", "method_comparison", "methods.permuted_calls", "agreement permutation",
          "Calls on permuted labels", (4.0, 2.9), "together"),
    Entry("limorhyde_4a", "continuous", "examples.by_age", f"study {_CALLS}",
          "A gene of each class, across donors", _ROW, "down"),
    Entry("limorhyde_4b", "continuous", "examples.by_age_group", f"study {_CALLS}",
          "A gene of each class, by time of death", _ROW, "down"),
    Entry("limorhyde_4c", "continuous", "differences.overlap", f"fit {_CALLS}", "Classes of genes"),
    Entry("limorhyde_4d", "continuous", "differences.amplitude_histogram", "differential_rhythm",
          "Changes in amplitude", reconstruction=_QUARTILES),
    Entry("limorhyde_4e", "continuous", "differences.phase_histogram", "fit differential_rhythm",
          "Changes in acrophase", reconstruction=_QUARTILES),
    Entry("limorhyde_4f", "continuous", "examples.expected_surfaces", "study differential_rhythm",
          "Expected expression of the most changed rhythms", _ROW, "down"),
    Entry("limorhyde_s2", "two_conditions", "differences.sensitivity", "fit",
          "Sensitivity to the cutoffs", (7.2, 2.5), "down", _SUPPLEMENT),
    Entry("limorhyde_s3", "simulation", "simulations.example_and_null", "null",
          "A simulated gene, and p-values of unchanged genes", (7.2, 2.5), "down", _SUPPLEMENT),
    Entry("limorhyde_s4", "simulation", "simulations.method_differences", "detection",
          "LimoRhyde minus DODR, in percentage points", (7.2, 4.4), "down",
          f"{_SUPPLEMENT} The grid is ours."),
    Entry("limorhyde_s7", "continuous", "differences.sensitivity", "fit",
          "Sensitivity to the cutoffs", (7.2, 2.5), "down", _SUPPLEMENT),
    Entry("limorhyde_s8", "repeated_measures", "examples.by_subject", "study rhythm",
          "Time of day within subjects", _ROW, "down", _SUPPLEMENT),
    Entry("cyclops_1a", "time_course", "validation.ellipse", f"{_PHASES} ordering_genes",
          "Ordering a time course", (6.2, 2.9), "down",
          "the left panel is the plane of the eigengenes that best predicts the fitted phases."),
    Entry("cyclops_1b", "time_of_death", "validation.phase_against_time", "ordering phases",
          "Phase against time of death", (3.5, 3.4)),
    Entry("cyclops_1c", "time_of_death", "validation.genes_on_both_axes", _PHASES,
          "Clock genes against time of death and inferred phase", _ROW, "down"),
    Entry("cyclops_2a", "two_sites", "cohorts.peaks_at_two_sites", "ordering peak_agreement",
          "Peak times in two cohorts", (3.8, 3.5), "together"),
    Entry("cyclops_2b", "two_sites", "cohorts.genes_at_two_sites", f"{_PHASES} rhythm",
          "Genes in two cohorts, each ordered alone", (7.2, 4.0), "together"),
    Entry("cyclops_3a", "tumours", "cohorts.clock_genes", _PHASES,
          "Clock genes in normal tissue", (7.2, 3.8), "down", _LEGEND),
    Entry("cyclops_3b", "tumours", "cohorts.amplitudes", f"{_PHASES} rhythm differential_rhythm",
          "Rhythms lost in tumours", (3.8, 3.4), "across", _LEGEND),
    Entry("cyclops_3c", "tumours", "cohorts.lost_genes", f"{_PHASES} rhythm differential_rhythm",
          "The strongest losses of rhythm", _ROW, "down",
          f"{_LEGEND} Curves are plain cosinor fits to the points."),
    Entry("cyclops_4a", "output_gene", "cohorts.output_gene", f"{_PHASES} rhythm",
          "A rhythmic output gene", reconstruction=_LEGEND),
    Entry("cyclops_s2", "tissues", "validation.tissues", "tissue_orderings",
          "Ordering each tissue, by choice of genes", (7.2, 7.0), "down",
          f"{_SUPPLEMENT} The lists of cycling genes are ours (cosinor, q < 0.05)."),
    Entry("cyclops_s4", "phase_sets", "cohorts.phase_sets", "ordering phase_sets",
          "Gene sets that peak together", (7.2, 3.4), "down", _SUPPLEMENT),
    Entry("cyclops_s5", "phase_distribution", "cohorts.phase_distribution", "ordering phases",
          "Distribution of sample phases", (2.4, 2.7), "across", _SUPPLEMENT),
    Entry("cyclops_cohort_size", "accuracy", "validation.error_by_size", "ordering_by_size",
          "Ordering accuracy against cohort size", (2.4, 2.7), "across",
          "it stands for Table S2 of the CYCLOPS paper, which is not available."),
    Entry("ordering_accuracy", "accuracy", "validation.error_by_method", "ordering_by_size",
          "Ordering accuracy by method", (6.2, 3.0), "together"),
    Entry("error_rates", "error_rates", "simulations.error_rates", "error_rates",
          "Published against calibrated error rates", (7.2, 4.6), "down"),
]
# fmt: on
FIGURES = {entry.name: entry for entry in _ENTRIES}
