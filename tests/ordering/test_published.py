import numpy as np
import pandas as pd
import pytest
from scipy import stats

from circaflow import InputError, cyclops
from circaflow.internal_time import inferred_rhythms
from circaflow.ordering import cyclops_by_group, median_error, modified_cosinor, peak_agreement
from circaflow.ordering.published.autoencoder import fit_autoencoder
from circaflow.ordering.published.quality import error_statistic, smoothness
from circaflow.ordering.published.seeds import eigenbasis, scaled_seeds
from circaflow.simulation.cohort import simulate_cohort
from circaflow.stats import circular

QUICK = {"shuffles": 20, "starts": 10}


@pytest.mark.parametrize("seed", range(5))
def test_the_autoencoder_reaches_the_originals_loss_and_phases(shared, seed):
    expected = pd.read_csv(shared / "reference/cyclops_cortex/expected.tsv", sep="\t")
    fit = fit_autoencoder(expected.filter(like="eigengene").to_numpy(), np.random.default_rng(seed))
    assert fit.loss == pytest.approx(1.42694, abs=3e-5)
    assert median_error(fit.angles * 12 / np.pi, expected["phase_rad"] * 12 / np.pi) < 0.03


def test_quality_measures_of_an_exact_ellipse():
    angles = np.arange(60) * np.pi / 30 + 0.01
    points = np.c_[2 * np.cos(angles), np.sin(angles), np.cos(7 * angles) / 4]
    fit = fit_autoencoder(points, np.random.default_rng(1))
    # The circle misses only the third axis. A line along the first also misses the second.
    assert fit.loss == pytest.approx(1 / 64, rel=1e-3)
    assert error_statistic(points, fit) == pytest.approx(17 * 60 / 59 - 1, rel=1e-3)
    assert smoothness(points, fit.angles) < 0.3


def test_seeds_are_clipped_at_order_statistics_and_scaled_by_their_mean():
    values = np.arange(1.0, 101)
    clipped = np.clip(values, 3, 98)
    np.testing.assert_allclose(scaled_seeds(np.log2([values]))[0], clipped / clipped.mean() - 1)


@pytest.mark.parametrize("genes", [20, 80])
@pytest.mark.parametrize(("shares", "kept"), [([50, 30, 10, 10], 3), ([60, 20, *[2] * 10], 2)])
def test_eigengenes_are_right_singular_vectors_times_ten(genes, shares, kept):
    rng = np.random.default_rng(1)
    left, right = (np.linalg.qr(rng.normal(size=(n, len(shares)))).Q for n in (genes, 40))
    seeds = left * np.sqrt(shares + 0.01 * np.arange(len(shares))[::-1]) @ right.T
    np.testing.assert_allclose(
        abs(eigenbasis(seeds).eigengenes(seeds)), 10 * abs(right[:, :kept]), atol=1e-8
    )


def test_modified_cosinor_matches_a_gene_by_gene_regression(cohort):
    expression = cohort.expression.iloc[:30].copy()
    expression.iloc[3, :9], expression.iloc[4], expression.iloc[5] = np.nan, 5.0, np.nan
    phase = cohort.samples["true_phase"]
    table = modified_cosinor(expression, phase)
    assert table["status"].iloc[3:6].tolist() == ["ok", "constant", "too_few_values"]
    for gene in table.index[table["status"] == "ok"]:
        y = 2 ** expression.loc[gene].dropna()
        angle = phase[y.index].to_numpy() * np.pi / 12

        def error(*columns, y=y):
            return np.linalg.lstsq(np.c_[np.ones(len(y)), *columns], y)[1][0]

        line = min(((angle + cut * np.pi / 12) % (2 * np.pi) for cut in range(24)), key=error)
        full = error(line, np.cos(angle), np.sin(angle))
        f = (error(line) - full) / 2 / (full / (len(y) - 5))
        assert table.loc[gene, "p"] == pytest.approx(stats.f.sf(f, 2, len(y) - 5), rel=1e-6)


def test_cyclops_orders_a_strong_clock_whatever_the_order_of_the_input():
    cohort = simulate_cohort(80, 200, clock=1, noise=0.15, missing=0.01)
    result = cyclops(cohort.expression, **QUICK)
    phase = result.phases["phase"]
    assert result.verdict == "ordered"
    assert median_error(phase, cohort.samples["true_phase"]) < 1.2
    assert (phase > 12).mean() >= 0.5
    anchors = result.genes.loc[result.quality["anchor_genes"], "peak_time"]
    assert circular.mean(anchors) == pytest.approx(12, abs=0.1)
    mixed = cyclops(cohort.expression.iloc[::-1, ::-1], **QUICK)
    assert median_error(mixed.phases["phase"][phase.index], phase) < 0.01


def test_cyclops_rejects_noise_and_explains_a_lack_of_seeds():
    noise = simulate_cohort(60, 100, clock=0, factors=0).expression
    assert cyclops(noise, **QUICK).verdict == "not_ordered"
    with pytest.raises(InputError, match=r"13 of those .* and 0 vary enough"):
        cyclops(noise, variation=(2, 3))
    with pytest.raises(InputError, match="Did you mean 'liver'"):
        cyclops(noise, seeds="livre")


def test_projected_tumours_show_which_rhythms_they_lost():
    cohort = simulate_cohort(300, 200, clock=1, amplitude=0.7, rhythmic=0.3, noise=0.15)
    expression, samples = cohort.expression.copy(), cohort.samples
    is_case, lost = samples["condition"] == "case", expression.index[16:31]
    expression.loc[lost, is_case] = np.random.default_rng(1).normal(8, 0.15, (15, 150))
    result = cyclops_by_group(expression, samples["condition"], "control", **QUICK)
    assert median_error(result.phases["phase"], samples["true_phase"]) < 1.2
    tables = inferred_rhythms(expression, result, samples, condition="condition")
    assert list(tables.differential_rhythm.query("change == 'loss'").index) == list(lost)
    assert tables.rhythm.loc[lost, "significant_control"].all()


def test_peak_agreement_matches_species_and_undoes_a_mirror_image(cohort):
    phase = cohort.samples["true_phase"]
    first = modified_cosinor(cohort.expression, phase).assign(significant=cohort.truth["rhythmic"])
    second = first.assign(peak_time=(5 - first["peak_time"]) % 24).rename(index=str.capitalize)
    genes, figures = peak_agreement(first, second.drop("Dbp"))
    assert figures["genes"] == cohort.truth["rhythmic"].sum() - 1
    assert figures["reversed"]
    np.testing.assert_allclose(genes["aligned_peak_time"], genes["peak_time"])
