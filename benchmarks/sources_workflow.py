"""The accession routes through Snakemake and the loopback archive.

Usage, from the top of the checkout:

    python -m benchmarks.sources_workflow recovery    # planted rhythms, from reads
    python -m benchmarks.sources_workflow dry-run     # the job graph of 1,000 samples
    python -m benchmarks.sources_workflow salmon      # our salmon runs beside plain ones
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from circaflow.simulation import simulate_study, timed_samples
from circaflow.simulation.reads import simulate_reads, simulate_transcriptome
from circaflow.sources import salmon
from circaflow.sources.fragments import RULER_NAME
from circaflow.sources.gene_abundance import import_salmon
from circaflow.sources.transcriptome import genes_from_fasta
from circaflow.stats import circular
from tests.archive_server import ArchiveServer

SNAKEFILE = Path(__file__).parents[1] / "Snakefile"


def snakemake(folder, server, studies, *arguments):
    """Run the workflow, and return its output, wall seconds and CPU seconds."""
    config = {"archives": server.archives, "studies": studies}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    command = [sys.executable, "-m", "snakemake", *arguments, "-s", SNAKEFILE, "--cores", "2"]
    start, before = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    finished = subprocess.run(
        [*command, "--configfile", "config.yaml"], cwd=folder, capture_output=True, text=True
    )
    if finished.returncode:
        raise RuntimeError(finished.stdout + finished.stderr)
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return finished.stdout + finished.stderr, time.perf_counter() - start, cpu


def recovery(folder):
    planted = simulate_study(200, timed_samples(conditions=["mouse"]), noise=0.2)
    truth, design = planted.truth, planted.samples[["time"]]
    studies = {"geo": {"accession": "GSE1"}, "arrayexpress": {"accession": "E-MTAB-1"}}
    with ArchiveServer() as server:
        server.add_geo_rnaseq("GSE1", planted.expression, design, fragments=50_000, runs=2)
        server.add_arrayexpress_rnaseq("E-MTAB-1", planted.expression, design, fragments=100_000)
        snakemake(folder, server, studies, *(f"results/{name}/rhythm.tsv" for name in studies))
    for name in studies:
        rhythm = pd.read_csv(folder / f"results/{name}/rhythm.tsv", sep="\t", index_col=0)
        rhythm = rhythm.loc[truth.index]
        called = rhythm["q"] <= 0.05
        errors = np.abs(circular.difference(rhythm["peak_time"], truth["peak_time"], 24))
        errors = errors[called & truth["rhythmic"]]
        print(
            f"{name}: {len(errors)} of {truth['rhythmic'].sum()} planted genes at q <= 0.05, "
            f"{(called & ~truth['rhythmic']).sum()} false calls; peak time error median "
            f"{np.median(errors):.2f} h, largest {errors.max():.2f} h"
        )


def dry_run(folder):
    planted = simulate_study(5, timed_samples(range(0, 20, 2), 100, ["mouse"]))
    studies = {"large": {"accession": "GSE1"}}
    with ArchiveServer() as server:
        server.add_geo_rnaseq("GSE1", planted.expression, planted.samples, fragments=1)
        _, wall, cpu = snakemake(folder, server, studies, "sample_sheets")
        print(f"Sample sheet: {len(server.requests)} requests, {wall:.1f} s ({cpu:.1f} s CPU)")
        output, wall, cpu = snakemake(folder, server, studies, "--dry-run")
    jobs = output.count("rule quantify_sample:")
    print(f"Dry run with {jobs} salmon jobs: {wall:.1f} s ({cpu:.1f} s CPU)")


def repeatability(folder):
    rng = np.random.default_rng(1)
    genes, levels = [f"gene{i}" for i in range(500)], rng.normal(0, 1, 500)
    transcriptome = simulate_transcriptome(genes, rng)
    (folder / "cdna.fa.gz").write_bytes(transcriptome.fasta())
    run = [folder / "1.fq.gz", folder / "2.fq.gz"]
    for path, reads in zip(run, simulate_reads(transcriptome, levels, 500_000, rng), strict=True):
        path.write_bytes(reads)
    salmon.build_index(folder / "cdna.fa.gz", folder / "index")
    for repeat in "12":
        salmon.quantify(folder / "index", [run], folder / f"ours{repeat}")
        command = ["salmon", "--no-version-check", "quant", "-i", "index", "-l", "A", "-p", "1"]
        command += ["-1", run[0], "-2", run[1], "-o", f"plain{repeat}"]
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
        quant = folder / f"plain{repeat}/quant.sf"
        lines = quant.read_text().splitlines(keepends=True)
        quant.write_text("".join(line for line in lines if not line.startswith(RULER_NAME)))
    folders = {name: folder / name for name in ("ours1", "ours2", "plain1", "plain2")}
    logs = np.log2(
        import_salmon(folders, genes_from_fasta(folder / "cdna.fa.gz")).values.loc[genes]
    )
    logs["truth"] = levels + np.log2(1e6 / np.exp2(levels).sum())
    for first, second in (
        *(("ours1", "ours2"), ("plain1", "plain2"), ("ours1", "plain1")),
        *(("ours1", "truth"), ("plain1", "truth")),
    ):
        gaps = (logs[first] - logs[second]).abs()
        print(f"{first} - {second}, log2 TPM: median {gaps.median():.2g}, largest {gaps.max():.2g}")


if __name__ == "__main__":
    benchmarks = {"recovery": recovery, "dry-run": dry_run, "salmon": repeatability}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    with tempfile.TemporaryDirectory() as scratch:
        benchmarks[parser.parse_args().benchmark](Path(scratch))
