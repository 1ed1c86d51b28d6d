import numpy as np
import pandas as pd
import pytest

from circaflow import InputError, order
from circaflow.ordering import load_model, median_error, place
from circaflow.simulation.cohort import simulate_cohort
from circaflow.tables import Bundle, save_bundle


@pytest.fixture(scope="module")
def halves():
    cohort = simulate_cohort(160, 300, batches=2)
    samples = cohort.samples.assign(age=np.linspace(20, 80, 160))
    fitted = order(cohort.expression.iloc[:, :100], samples, ["batch", "age"])
    return fitted, cohort.expression, samples


def test_a_saved_model_gives_its_own_cohort_the_same_phases(halves, tmp_path):
    fitted, expression, samples = halves
    fitted.model.save(tmp_path / "model.npz")
    with np.load(tmp_path / "model.npz", allow_pickle=False) as archive:
        assert all(archive[name].dtype != object for name in archive.files)
    placed = load_model(tmp_path / "model.npz").place(expression.iloc[:, :100], samples)
    pd.testing.assert_frame_equal(placed, fitted.phases)


def test_a_new_samples_phase_does_not_depend_on_the_others_in_the_run(halves):
    fitted, expression, samples = halves
    new = expression.iloc[:, 100:]
    together = fitted.model.place(new, samples)
    assert median_error(together["phase"], samples["true_phase"].iloc[100:]) < 1.1
    alone = pd.concat(fitted.model.place(new[name], samples) for name in new.columns[:5])
    pd.testing.assert_frame_equal(alone, together.iloc[:5])


def test_absent_genes_and_other_names_are_allowed_for(cohort, ordered):
    fewer = cohort.expression.iloc[2:16]
    renamed = ordered.model.place(fewer.rename(index={"DBP": "13170", "PER1": "Per1"}))
    masked = ordered.model.place(fewer.reindex(cohort.expression.index))
    pd.testing.assert_frame_equal(renamed, masked)
    with pytest.raises(InputError, match="Only 3 of the model's clock genes"):
        ordered.model.place(fewer.iloc[:3])


def test_samples_on_other_baselines_are_placed_and_no_label_turns_them(cohort, ordered):
    assert place(ordered.model, cohort.expression.iloc[:, :2]).is_ordered
    offsets = np.random.default_rng(1).normal(0, 2, (400, 1))
    late = cohort.samples.assign(time=cohort.samples["true_phase"] + 8)
    result = place(ordered.model, cohort.expression + offsets, late)
    assert result.is_ordered
    assert result.quality["transferred"]
    assert result.quality["accuracy"]["median_error"] == pytest.approx(8, abs=1)


def test_a_cohorts_recorded_times_give_its_model_their_hours(cohort):
    samples = cohort.samples.assign(time=(cohort.samples["true_phase"] - 7) % 24)
    told = order(cohort.expression, samples).model.predict(cohort.expression, samples)
    assert told["misalignment"].abs().median() < 1.1


def test_a_newer_format_is_refused(tmp_path):
    save_bundle(Bundle(), tmp_path / "model.npz", "phase model", 99)
    with pytest.raises(InputError, match="newer circaflow"):
        load_model(tmp_path / "model.npz")
