import numpy as np
import pandas as pd
import pytest

from circaflow import InputError, analyze
from circaflow.study import build_study, read_measurements

HOURS = np.repeat(np.arange(0, 24, 4), 3)
NAMES = [f"ZT{hour}_{number % 3 + 1}" for number, hour in enumerate(HOURS)]


def ct_table():
    """Dbp peaks at 10 h with amplitude 2. The amount of cDNA has a false rhythm of its own."""
    rng = np.random.default_rng(0)
    loading = np.cos(HOURS * np.pi / 12) + rng.normal(0, 0.5, 18)
    levels = {"Dbp": 26 - 2 * np.cos((HOURS - 10) * np.pi / 12), "Flat": 28, "Actb": 17, "Tbp": 25}
    rows = {gene: level + loading + rng.normal(0, 0.05, 18) for gene, level in levels.items()}
    return pd.DataFrame(rows, NAMES).T.rename_axis("gene")


def test_reference_genes_remove_the_loading(tmp_path):
    table = ct_table().astype(object)
    table.iloc[0, 0] = "Undetermined"
    table.to_csv(tmp_path / "ct.csv")
    for given in (tmp_path / "ct.csv", table):
        rhythm = analyze(given, scale="ct", reference_genes=["actb", "Tbp"]).rhythm
        assert list(rhythm["significant"].items()) == [("Dbp", True), ("Flat", False)]
        assert rhythm.loc["Dbp", "peak_time"] == pytest.approx(10, abs=0.1)
        assert rhythm.loc["Dbp", "amplitude"] == pytest.approx(2, abs=0.1)


def test_an_instrument_export_with_repeated_wells(tmp_path):
    wells = ct_table().reset_index().melt("gene", var_name="Sample Name", value_name="CT")
    wells = pd.concat([wells.assign(CT=wells["CT"] + error) for error in (-0.2, 0.2)])
    wells = wells.rename(columns={"gene": "Target Name"}).assign(SD=np.arange(len(wells)) / 999)
    wells.insert(0, "Well", range(len(wells)))
    wells.to_csv(tmp_path / "plate.csv", index=False)
    values = read_measurements(tmp_path / "plate.csv", "ct").values
    assert list(values.columns) == NAMES
    np.testing.assert_allclose(values, -ct_table())


@pytest.mark.parametrize("stand_in", [0, -1, 40, 999])
def test_stand_ins_for_undetermined(tmp_path, stand_in):
    table = ct_table()
    table.iloc[1, 2] = stand_in
    table.to_csv(tmp_path / "ct.csv")
    is_missing = read_measurements(tmp_path / "ct.csv", "ct").values.isna()
    assert np.argwhere(is_missing).tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda ct: ct, {"reference_genes": "Actin"}, "no 'Actin'. Did you mean 'Actb'"),
        (lambda ct: ct, {"reference_genes": "Tbp", "scale": "log2"}, "no effect unless"),
        (lambda ct: ct.mask(ct == ct.iloc[3, 0]), {"reference_genes": "Tbp"}, "'ZT0_1' has no Ct"),
        (lambda ct: 2**ct, {}, "a Ct stays under 60"),
    ],
)
def test_errors(change, settings, message):
    with pytest.raises(InputError, match=message):
        analyze(change(ct_table()), **{"scale": "ct"} | settings)


def test_log_ratios_to_reference_samples(tmp_path):
    ratios = pd.DataFrame(np.random.default_rng(0).normal(0, 1, (30, 18)), columns=NAMES)
    ratios.iloc[:, :2] = 0.0
    ratios.to_csv(tmp_path / "m.csv")
    sheet = pd.DataFrame({"time": HOURS}, NAMES)
    study = build_study(read_measurements(tmp_path / "m.csv", "log2"), sheet)
    np.testing.assert_allclose(study.expression, ratios)
