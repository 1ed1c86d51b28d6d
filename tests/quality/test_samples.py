import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from circaflow.quality import check_samples, load_quality, save_quality
from circaflow.quality.linear import centred, principal_components
from circaflow.simulation.study import SimulatedStudy, simulate_study, timed_samples
from circaflow.stats import circular

THREE = timed_samples(replicates=3)


def simulated(samples=THREE, **options):
    return simulate_study(**{"genes": 600, "noise": 0.5, "samples": samples} | options)


def check(study, **options):
    samples = study.samples
    return check_samples(study.expression, samples["time"], samples["condition"], **options)


def flags(study, **options):
    return check(study, **options).flagged["status"].to_dict()


def swap(study, first, second):
    study.expression[[first, second]] = study.expression[[second, first]].to_numpy()


CLEAN = {
    "three replicates": {},
    "two replicates": {"samples": timed_samples()},
    "one replicate": {"samples": timed_samples(replicates=1)},
    "four times": {"samples": timed_samples((0, 6, 12, 18), 3)},
    "no rhythm": {"rhythmic": 0},
    "weak rhythms": {"amplitude": 0.15},
    "gaps and wild values": {"missing": 0.1, "outliers": 0.02, "noise_spread": 0.5},
    "few genes": {"genes": 20},
}


@pytest.mark.parametrize("options", CLEAN.values(), ids=CLEAN)
def test_clean_studies_raise_no_flag(options):
    assert [flags(simulated(seed=seed, **options)) for seed in range(5)] == [{}] * 5


@pytest.mark.parametrize("missing", [0, 0.1])
@pytest.mark.parametrize("hour", [4, 8, 12])
def test_swapped_times_are_found_with_the_true_time(hour, missing):
    study, pair = simulated(missing=missing), ["knockout_ZT0_rep1", f"knockout_ZT{hour}_rep2"]
    swap(study, *pair)
    flagged = check(study).flagged
    assert flagged["status"].to_dict() == dict.fromkeys(pair, "time_mismatch")
    assert np.abs(circular.difference(flagged["predicted_time"], [hour, 0])).max() < 1


def test_a_whole_time_point_with_the_wrong_label_is_found():
    study = simulated(timed_samples(np.arange(0, 24, 2), 2, ["liver"]))
    wrong = study.samples.index[study.samples["time"] == 4]
    study.samples.loc[wrong, "time"] = 15
    assert flags(study) == dict.fromkeys(wrong, "time_mismatch")


def test_swapped_conditions_are_found():
    study, pair = simulated(), ["wild-type_ZT8_rep1", "knockout_ZT8_rep1"]
    study.expression.iloc[300:360, 18:] += 1
    swap(study, *pair)
    flagged = check(study).flagged
    assert flagged["status"].to_dict() == dict.fromkeys(pair, "condition_mismatch")
    assert flagged["predicted_condition"].tolist() == ["knockout", "wild-type"]


def sharp_panel(seed):
    """Fifteen genes that no cosine fits, with little noise."""
    samples, rng = timed_samples(), np.random.default_rng(seed)
    lag = samples["time"].to_numpy() - rng.uniform(0, 24, (15, 1))
    strength = np.where(samples["condition"] == "knockout", 0.3, 1)
    values = strength * np.exp(1.5 * np.cos(lag * np.pi / 12)) + rng.normal(0, 0.1, lag.shape)
    return SimulatedStudy(pd.DataFrame(values, columns=samples.index), samples, None)


@pytest.mark.parametrize("seed", range(8))
def test_a_small_panel_has_no_false_swap_and_both_partners_of_a_true_one(seed):
    study, pair = sharp_panel(seed), ["wild-type_ZT0_rep1", "wild-type_ZT12_rep2"]
    assert flags(study) == {}
    swap(study, *pair)
    assert flags(study) == dict.fromkeys(pair, "time_mismatch")


def test_both_partners_of_a_real_swap(shared):
    folder = shared / "data" / "arabidopsis_leaf_gse3416"
    values = np.log2(1 + pd.read_csv(folder / "expression.tsv.gz", sep="\t", index_col=0))
    time = pd.read_csv(folder / "samples.tsv", sep="\t", index_col=0)["time"][values.columns]
    assert list(check_samples(values, time).flagged.index) == ["ZT04_rep2", "ZT16_rep2"]


def test_noisy_and_contaminated_samples_are_outliers_and_their_replicates_are_not():
    study, rng = simulated(timed_samples()), np.random.default_rng(0)
    study.expression["wild-type_ZT4_rep1"] += rng.normal(0, 0.5 * np.sqrt(15), 600)
    study.expression["knockout_ZT16_rep2"] += 5 * (rng.random(600) < 0.1)
    flagged = check(study).flagged
    assert list(flagged["status"].items()) == [
        ("wild-type_ZT4_rep1", "outlier"),
        ("knockout_ZT16_rep2", "outlier"),
    ]
    assert flagged["distance"].iloc[0] == pytest.approx(4, rel=0.2)


def test_a_batch_is_no_outlier_once_it_is_a_covariate():
    study = simulated()
    batch = (np.arange(36) % 17 == 0).astype(float)
    study.expression[:] += np.outer(np.random.default_rng(0).normal(0, 2, 600), batch)
    assert set(flags(study)) == set(study.samples.index[batch == 1])
    assert flags(study, covariates=batch[:, None]) == {}


def test_a_noisier_condition_is_judged_by_its_own_standard():
    study = simulated(timed_samples(replicates=(4, 1)))
    study.expression.iloc[:, 24:] += np.random.default_rng(0).normal(0, 1.5, (600, 6))
    assert flags(study) == {}


def test_a_swap_is_found_beneath_large_differences_between_subjects():
    samples = timed_samples(replicates=5, conditions=["muscle"])
    study = simulated(samples.assign(subject=samples.index.str[-1]), subject_noise=3)
    pair = ["muscle_ZT0_rep2", "muscle_ZT8_rep2"]
    swap(study, *pair)
    assert flags(study, subject=study.samples["subject"]) == dict.fromkeys(pair, "time_mismatch")


def test_no_time_is_told_without_rhythms():
    assert check(simulated(rhythmic=0, genes=5000)).table["predicted_time"].isna().all()


def test_untimed_samples_are_still_checked():
    expression = simulated(rhythmic=0).expression
    expression.iloc[:, 5] += 3
    assert list(check_samples(expression).flagged.index) == [expression.columns[5]]


@pytest.mark.parametrize("values", [np.ones((30, 8)), np.eye(1, 8), np.eye(40, 1), np.eye(40, 3)])
def test_degenerate_matrices_are_not_judged(values):
    time = 3.0 * np.arange(values.shape[1])
    table = check_samples(pd.DataFrame(values), time).table
    assert table["distance"].isna().all()
    assert set(table["status"]) == {"ok"}


@settings(max_examples=5)
@given(st.integers(0, 1000), st.integers(-40, 40))
def test_flags_ignore_the_order_of_genes_and_samples_and_a_shift_of_time(seed, shift):
    study, rng = simulated(seed=seed), np.random.default_rng(seed)
    swap(study, "knockout_ZT0_rep1", "knockout_ZT12_rep1")
    samples = study.samples.sample(frac=1, random_state=rng)
    expression = study.expression.sample(frac=1, random_state=rng)[samples.index]
    shuffled = check_samples(expression, samples["time"] + shift, samples["condition"])
    assert shuffled.flagged["status"].to_dict() == flags(study) != {}


def test_components_match_the_full_decomposition():
    values = centred(simulated(timed_samples(replicates=8)).expression.to_numpy())
    scores, shares = principal_components(values)
    _, sizes, axes = np.linalg.svd(values, full_matrices=False)
    assert np.abs(scores) == pytest.approx(np.abs(axes[:2].T * sizes[:2]), abs=1e-6)
    assert shares == pytest.approx(sizes[:2] ** 2 / np.sum(sizes**2))


def test_the_stored_checks_come_back_unchanged(tmp_path):
    quality = check(simulated())
    save_quality(quality, tmp_path / "quality.npz")
    stored = load_quality(tmp_path / "quality.npz")
    pd.testing.assert_frame_equal(stored.table, quality.table)
    assert stored.record == quality.record
