"""RMA against R's affy and gene sums against R's tximport, and the job graph of 1,000 samples.

`python -m benchmarks.sources` prints the largest differences from R, and then the timings.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.timing import SHARED, print_timings, run_r, time_call, time_workflow
from circaflow.simulation import simulate_study, timed_samples
from circaflow.sources.affymetrix.cdf import read_cdf
from circaflow.sources.affymetrix.rma import rma
from circaflow.sources.gene_abundance import import_salmon
from circaflow.sources.transcriptome import read_transcript_genes
from tests.archive_server import ArchiveServer
from tests.sources.simulated_arrays import simulate_cel, simulate_chip

# The size of Mouse 430 2.0, and of Ensembl's mouse cDNA.
PROBE_SETS = 45_101
TRANSCRIPTS, GENES = 116_000, 36_000


def print_difference(label, ours, path):
    theirs = pd.read_csv(path, sep="\t", index_col=0)
    assert len(theirs) == len(ours)
    gap = np.abs(ours.loc[theirs.index].to_numpy() - theirs.to_numpy()).max()
    print(f"{label}: largest difference from R {gap:.1e}")


def compare_rma(label, cdf, cels, scratch):
    # affy's threads fail to start under OpenBLAS, so Debian's reference libraries go first.
    libraries = [*Path("/usr/lib").glob("*/blas"), *Path("/usr/lib").glob("*/lapack")]
    with patch.dict(
        os.environ, R_LD_LIBRARY_PATH=":".join(map(str, [*libraries, "/usr/lib/R/lib"]))
    ):
        r = run_r("sources_rma.R", ["affy", "makecdfenv"], scratch / "rma.tsv", cdf, *cels)
    layout, files = read_cdf(cdf), {path.name: path for path in cels}
    if r:
        print_difference(f"RMA, {label}", rma(files, layout), scratch / "rma.tsv")
    tasks = [
        (f"Read the CDF of {label}", lambda: read_cdf(cdf), "R makecdfenv", "cdf"),
        (f"RMA, {label}", lambda: rma(files, layout), "R affy", "rma"),
    ]
    return [
        time_call(task, call, repeats=1, peer=peer, peer_seconds=r.get(key))
        for task, call, peer, key in tasks
    ]


def compare_gene_sums(label, table, quants, scratch):
    r = run_r("sources_tximport.R", ["tximport"], scratch, table, *quants)
    folders, genes = (
        {path.parent.name: path.parent for path in quants},
        read_transcript_genes(table),
    )
    ours = import_salmon(folders, genes)
    if r:
        print_difference(f"TPM, {label}", ours.values, scratch / "abundance.tsv")
        print_difference(f"Counts, {label}", ours.counts, scratch / "counts.tsv")
    peer = {"peer": "R tximport", "peer_seconds": r.get("tximport")}
    task = f"Gene TPM and counts, {label}"
    return [time_call(task, lambda: import_salmon(folders, genes), repeats=1, **peer)]


def time_large_series(scratch):
    planted = simulate_study(5, timed_samples(range(0, 20, 2), 100, ["mouse"]))
    with ArchiveServer() as server:
        server.add_geo_rnaseq("GSE1", planted.expression, planted.samples, fragments=1)
        config = {"archives": server.archives, "studies": {"large": {"accession": "GSE1"}}}
        return [
            time_workflow(f"{task}, 1,000 RNA-seq samples", config, argument, folder=scratch)
            for task, argument in (("Sample sheet", "sample_sheets"), ("Dry run", "--dry-run"))
        ]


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


def measure():
    rng, timings = np.random.default_rng(1), []
    chip, salmon = SHARED / "archive-samples/cel/Test3", SHARED / "archive-samples/salmon"
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        if chip.is_dir():
            cels, quants = sorted(chip.glob("*.v3.CEL")), sorted(salmon.glob("*/quant.sf.gz"))
            timings += compare_rma("2 real Test3 arrays", chip / "Test3.ascii.CDF", cels, scratch)
            timings += compare_gene_sums(
                "2 real samples", salmon / "tx2gene.csv.gz", quants, scratch
            )
        timings += compare_rma("50 full-size arrays", *write_arrays(50, scratch, rng), scratch)
        timings += compare_gene_sums("48 samples", *write_quants(48, scratch, rng), scratch)
        return timings + time_large_series(scratch)


if __name__ == "__main__":
    print_timings(measure())
