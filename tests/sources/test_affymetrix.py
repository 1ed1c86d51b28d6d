import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from circaflow import InputError
from circaflow.sources.affymetrix.cdf import read_cdf
from circaflow.sources.affymetrix.cel import read_cel
from circaflow.sources.affymetrix.rma import rma
from tests.sources.simulated_arrays import simulate_cel, simulate_chip

# R's affy 1.76, through benchmarks/sources_rma.R.
AFFY_ON_SIMULATED = Path(__file__).with_name("affy_on_simulated_arrays.tsv")
AFFY_ON_TEST3 = {
    "mean": [5.539541, 5.508638],
    "sd": [2.006714, 2.024111],
    "100084_at": [4.192642, 4.264565],
    "AFFX-HSAC07/X00351_M_at": [11.601003, 11.741489],
    "Sp_rpoB_st": [3.433401, 3.743445],
}


def write_arrays(folder, name="Simulated", count=5):
    rng = np.random.default_rng(4)
    chip = simulate_chip([f"{i}_at" for i in range(100)], rng, name, probes=(1, 20))
    truth = rng.normal(rng.normal(7, 2, (100, 1)), 1, (100, count))
    cels = {f"array{i}": folder / f"{name}{i}.CEL" for i in range(count)}
    for path, levels in zip(cels.values(), truth.T, strict=True):
        path.write_bytes(simulate_cel(chip, levels, rng))
    (folder / f"{name}.cdf").write_bytes(chip.cdf())
    return cels, folder / f"{name}.cdf"


def test_rma_matches_affy_on_simulated_arrays(tmp_path):
    cels, cdf = write_arrays(tmp_path)
    expected = pd.read_csv(AFFY_ON_SIMULATED, sep="\t", index_col=0)
    np.testing.assert_allclose(rma(cels, read_cdf(cdf)).loc[expected.index], expected, atol=1e-5)


@pytest.mark.parametrize("cel_format", ["v3", "calvin"])
@pytest.mark.parametrize("cdf_format", ["ascii", "xda"])
def test_rma_matches_affy_on_real_arrays(samples, cel_format, cdf_format):
    cels = {name: samples / f"cel/Test3/Test3-{name}.{cel_format}.CEL" for name in "12"}
    values = rma(cels, read_cdf(samples / f"cel/Test3/Test3.{cdf_format}.CDF"))
    assert values.shape == (345, 2)
    summary = {"mean": values.mean(), "sd": values.std(), **dict(values.iterrows())}
    for name, expected in AFFY_ON_TEST3.items():
        np.testing.assert_allclose(summary[name], expected, atol=1e-5)


def test_rma_ignores_the_order_of_arrays(tmp_path):
    cels, cdf = write_arrays(tmp_path)
    backwards = rma(dict(reversed(cels.items())), read_cdf(cdf))
    np.testing.assert_allclose(backwards[list(cels)], rma(cels, read_cdf(cdf)), atol=1e-9)


# The mean and the 1,000th intensity are those of R's affyio.
@pytest.mark.parametrize(
    ("name", "chip", "side", "mean", "cell"),
    [
        ("HG-Focus/GSM311246.CEL.gz", "HG-Focus", 448, 483.9556, 162.5),
        ("HG-Focus/HG-Focus-1.calvin.CEL.gz", "HG-Focus", 448, 294.9701, 92.8),
        ("HG-Focus/HG-Focus-2.calvin.CEL.gz", "HG-Focus", 448, 336.1290, 172.0),
        ("Mouse430_2/97_Mouse430_2.CEL.gz", "Mouse430_2", 1002, 362.0450, 11527.0),
        ("Test3/Test3-1.calvin.CEL", "Test3", 126, 694.6510, 137.0),
        ("Test3/Test3-1.v3.CEL", "Test3", 126, 694.6510, 137.0),
        ("Test3/Test3-2.calvin.CEL", "Test3", 126, 721.7095, 170.5),
        ("Test3/Test3-2.v3.CEL", "Test3", 126, 721.7095, 170.5),
    ],
)
def test_real_cel_files(samples, name, chip, side, mean, cell):
    scan = read_cel(samples / "cel" / name)
    assert (scan.chip, scan.columns, scan.rows) == (chip, side, side)
    assert scan.intensities.mean(dtype=float) == pytest.approx(mean, abs=1e-3)
    assert scan.intensities[999] == pytest.approx(cell)


def test_a_cdf_is_found_in_a_zip_file(tmp_path):
    _, cdf = write_arrays(tmp_path, count=1)
    with zipfile.ZipFile(tmp_path / "chip.zip", "w") as archive:
        archive.writestr("probes.txt", "")
        archive.write(cdf, "folder/chip.CDF")
    assert np.array_equal(read_cdf(tmp_path / "chip.zip").cells, read_cdf(cdf).cells)


def test_another_chip_of_the_same_size_is_refused(tmp_path):
    mouse, mouse_cdf = write_arrays(tmp_path, "MoGene-1_0-st-v1")
    _, human_cdf = write_arrays(tmp_path, "hugene10st_Hs_ENTREZG")
    custom, _ = write_arrays(tmp_path, "Custom")
    with pytest.raises(InputError, match="another chip"):
        rma(mouse, read_cdf(human_cdf))
    with pytest.raises(InputError, match="different types"):
        rma(mouse | {"other": custom["array0"]}, read_cdf(mouse_cdf))


def test_a_blank_scan_is_named(tmp_path):
    cels, cdf = write_arrays(tmp_path)
    size = 10 * len(read_cel(cels["array2"]).intensities)
    cels["array2"].write_bytes(cels["array2"].read_bytes()[:-size] + bytes(size))
    with pytest.raises(InputError, match=r"Simulated2\.CEL.*failed"):
        rma(cels, read_cdf(cdf))
