import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from circaflow import InputError
from circaflow.simulation import simulate_study
from circaflow.study import Measurements, build_study, load_study, save_study

LOG2 = simulate_study(500, noise=0.3)
SHEET = LOG2.samples
COUNTS = simulate_study(500, noise=0.3, library_size=3e4).expression
TPM = 1e6 * 2**LOG2.expression / (2**LOG2.expression).sum()


def build(values, scale, sheet=SHEET):
    return build_study(Measurements(values, scale), sheet)


def test_samples_match_by_name():
    study = build(LOG2.expression, "log2", SHEET[::-2])
    pd.testing.assert_frame_equal(study.expression, LOG2.expression.iloc[:, 1::2])
    pd.testing.assert_frame_equal(study.samples, SHEET[1::2])


def test_genes_without_a_symbol_get_the_shipped_one():
    ids = ["ENSMUSG00000055116.6", "ENSMUSG00000059824.13", "ENSMUSG00000055866.2"]
    values = TPM.rename(index=dict(zip(TPM.index, ids, strict=False)))
    values.iloc[2] = 0
    given = pd.DataFrame({"symbol": ["Bmal1"]}, ids[:1])
    study = build_study(Measurements(values, "tpm", given), SHEET)
    assert study.genes["symbol"].tolist()[:3] == ["Bmal1", "Dbp", "gene004"]
    assert study.excluded["symbol"].tolist() == ["Per2"]


def test_tpm_filter_and_transform():
    values = TPM.copy()
    values.iloc[0], values.iloc[1] = [0.5] * 12 + [0.4] * 12, [0.5] * 11 + [0.4] * 13
    study = build(values, "tpm")
    assert study.excluded["status"].to_dict() == {"gene002": "low_expression"}
    assert_allclose(study.expression, np.log2(values.drop("gene002") + 1))


def test_linear_values_in_any_unit_with_zeros():
    values = 2**LOG2.expression
    assert_allclose(build(values, "linear").expression, LOG2.expression)
    values.iloc[0, 0] = 0
    assert_allclose(build(values * 8, "linear").expression, build(values, "linear").expression + 3)


def test_fractional_counts_lose_their_library_size():
    counts = (2 ** LOG2.expression.iloc[:, [0] * 24] * np.linspace(20, 90, 24)).set_axis(
        SHEET.index, axis=1
    )
    assert build(counts, "counts").expression.std(axis=1).max() < 1e-9


@pytest.mark.parametrize(
    ("values", "scale", "message"),
    [
        (COUNTS, "log2", "no log2 value"),
        (LOG2.expression, "counts", "look like logarithms"),
        (LOG2.expression, "linear", "look like logarithms"),
        (LOG2.expression - 8, "tpm", "never negative"),
        *((COUNTS - 50, scale, "suits no `scale`") for scale in ("log2", "linear")),
        (COUNTS * 500, "tpm", "TPM sum to a million"),
        (
            LOG2.expression.iloc[:, [0, *range(23)]].set_axis(SHEET.index, axis=1),
            "log2",
            "the same values",
        ),
        (TPM, "counts", "not read counts"),
        (COUNTS * (np.arange(24) > 0), "counts", "'wild-type_ZT0_rep1' has only zeros"),
    ],
)
def test_contradicted_scale(values, scale, message):
    with pytest.raises(InputError, match=message):
        build(values, scale)


def test_stored_study_opens_whole(tmp_path):
    study = build(COUNTS, "counts")
    save_study(study, tmp_path / "study.npz")
    loaded = load_study(tmp_path / "study.npz")
    assert len(study.excluded) > 0
    assert loaded.record == study.record
    for name in ("expression", "samples", "genes", "counts", "excluded"):
        pd.testing.assert_frame_equal(getattr(loaded, name), getattr(study, name))
