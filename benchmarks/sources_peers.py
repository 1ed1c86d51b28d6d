"""RMA against R's affy and gene sums against R's tximport: agreement, and CPU time on one core.

Usage: python benchmarks/sources_peers.py [--arrays 50] [--samples 48] [--real ARCHIVE_SAMPLES]
"""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from circaflow.simulation.arrays import simulate_cel, simulate_chip
from circaflow.sources.affymetrix.cdf import read_cdf
from circaflow.sources.affymetrix.rma import rma
from circaflow.sources.gene_abundance import import_salmon
from circaflow.sources.transcriptome import read_transcript_genes

# The size of Mouse 430 2.0, and of Ensembl's mouse cDNA.
PROBE_SETS = 45_101
TRANSCRIPTS, GENES = 116_000, 36_000


def run_r(script, *arguments):
    """Return the seconds that an R driver prints, or None where R or its package is missing."""
    if not shutil.which("Rscript"):
        return None
    # affy's threads fail to start under OpenBLAS, so Debian's reference libraries go first.
    libraries = [
        *map(str, Path("/usr/lib").glob("*/blas")),
        *map(str, Path("/usr/lib").glob("*/lapack")),
    ]
    finished = subprocess.run(
        ["Rscript", Path(__file__).with_name(script), *arguments],
        env=os.environ | {"R_LD_LIBRARY_PATH": ":".join([*libraries, "/usr/lib/R/lib"])},
        capture_output=True,
        text=True,
    )
    if "there is no package" in finished.stderr:
        return None
    if finished.returncode:
        raise RuntimeError(finished.stderr)
    return [float(seconds) for seconds in finished.stdout.splitlines()[-1].split()]


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def largest_difference(ours, path):
    theirs = pd.read_csv(path, sep="\t", index_col=0)
    assert len(theirs) == len(ours)
    return np.abs(ours.loc[theirs.index].to_numpy() - theirs.to_numpy()).max()


def compare_rma(label, cdf, cels, scratch):
    layout, cdf_seconds = timed(read_cdf, cdf)
    ours, seconds = timed(rma, {path.name: path for path in cels}, layout)
    rows = [
        {"job": f"Read the CDF, {label}", "seconds": cdf_seconds},
        {"job": f"RMA, {label}", "seconds": seconds},
    ]
    if peer := run_r("sources_rma.R", scratch / "rma.tsv", cdf, *cels):
        rows[0]["r_seconds"], rows[1]["r_seconds"] = peer
        rows[1]["difference"] = largest_difference(ours, scratch / "rma.tsv")
    return rows


def compare_gene_sums(label, table, quants, scratch):
    folders = {path.parent.name: path.parent for path in quants}
    ours, seconds = timed(import_salmon, folders, read_transcript_genes(table))
    row = {"job": f"Gene TPM and counts, {label}", "seconds": seconds}
    if peer := run_r("sources_tximport.R", scratch, table, *quants):
        row["r_seconds"] = peer[0]
        row["difference"] = max(
            largest_difference(ours.values, scratch / "abundance.tsv"),
            largest_difference(ours.counts, scratch / "counts.tsv"),
        )
    return [row]


def write_arrays(count, folder, rng):
    chip = simulate_chip([f"{i}_at" for i in range(PROBE_SETS)], rng)
    (folder / "chip.cdf").write_bytes(chip.cdf())
    levels = rng.normal(6, 2, PROBE_SETS)
    cels = [folder / f"array{i}.CEL" for i in range(count)]
    for path in cels:
        path.write_bytes(simulate_cel(chip, rng.normal(levels, 0.3), rng))
    return folder / "chip.cdf", cels


def write_quants(count, folder, rng):
    names = [f"ENSSIMT{i:011d}" for i in range(TRANSCRIPTS)]
    genes = [f"ENSSIMG{i:011d}" for i in rng.integers(GENES, size=TRANSCRIPTS)]
    pd.DataFrame({"transcript": names, "gene": genes}).to_csv(folder / "genes.csv", index=False)
    lengths = rng.integers(400, 5000, TRANSCRIPTS)
    levels = rng.lognormal(0, 3, TRANSCRIPTS)
    quants = [folder / f"sample{i}" / "quant.sf" for i in range(count)]
    for path in quants:
        reads = rng.poisson(levels)
        rate = reads / (lengths - 180)
        quant = {"Name": [f"{name}.1" for name in names], "Length": lengths}
        quant |= {"EffectiveLength": lengths - 180.0, "TPM": (1e6 * rate / rate.sum()).round(6)}
        path.parent.mkdir()
        pd.DataFrame(quant | {"NumReads": reads}).to_csv(path, sep="\t", index=False)
    return folder / "genes.csv", quants


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arrays", type=int, default=50)
    parser.add_argument("--samples", type=int, default=48)
    parser.add_argument("--real", type=Path, help="a folder with cel/Test3 and salmon/")
    options = parser.parse_args()
    rng, rows = np.random.default_rng(1), []
    # Like R's, the libraries are loaded before the clock starts.
    import pytximport  # noqa: F401

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if options.real:
            chip, salmon = options.real / "cel/Test3", options.real / "salmon"
            cels, quants = sorted(chip.glob("*.v3.CEL")), sorted(salmon.glob("*/quant.sf.gz"))
            rows += compare_rma("Test3", chip / "Test3.ascii.CDF", cels, scratch)
            rows += compare_gene_sums("GSE143524", salmon / "tx2gene.csv.gz", quants, scratch)
        if options.arrays:
            files = write_arrays(options.arrays, scratch, rng)
            rows += compare_rma(f"{options.arrays} full-size arrays", *files, scratch)
        if options.samples:
            files = write_quants(options.samples, scratch, rng)
            rows += compare_gene_sums(f"{options.samples} samples", *files, scratch)
    table = pd.DataFrame(rows).reindex(columns=["job", "seconds", "r_seconds", "difference"])
    table["ratio"] = table["r_seconds"] / table["seconds"]
    print(table.to_string(index=False, float_format="{:.3g}".format, na_rep=""))


if __name__ == "__main__":
    main()
