"""From an accession to rhythms, through the loopback archive and real salmon."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml

from circaflow.simulation import simulate_study, timed_samples
from circaflow.simulation.study import draw_truth
from circaflow.stats import circular
from tests.archive_server import ArchiveServer

SNAKEFILE = Path(__file__).parents[2] / "Snakefile"
SAMPLES_ON_DISK = 2
GEO_STUDY = {
    "accession": "GSE73552",
    "select": {"genotype": "Wild type"},
    "columns": {"time": {"from": "title", "pattern": r"hour (\d+)"}},
}


def read(path):
    return pd.read_csv(path, sep="\t", index_col=0)


@pytest.fixture(scope="module")
def planted():
    truth = draw_truth(np.random.default_rng(0), 100, 0.2, 0, 1, 0, 0).assign(mean=8.0)
    return simulate_study(truth, timed_samples(range(0, 24, 3), 1, ["mouse"]), noise=0.1)


@pytest.fixture(scope="module")
def server(planted):
    times = planted.samples["time"]
    design = pd.DataFrame({"title": times.map("liver, hour {:g}".format), "genotype": "Wild type"})
    design.loc["knockout"] = ["liver, hour 0", "Bmal1 KO"]
    with ArchiveServer() as server:
        expression = planted.expression.assign(knockout=0.0)
        server.add_geo_rnaseq("GSE73552", expression, design, fragments=6000, runs=2)
        # Names that must reach neither a shell nor a path as they are.
        names = [f"../liver $(touch x) '{{{hour:g}}}'" for hour in times]
        expression, design = planted.expression.set_axis(names, axis=1), times.set_axis(names)
        server.add_arrayexpress_rnaseq(
            "E-MTAB-3428", expression, design.to_frame(), fragments=12000
        )
        yield server


def config(server, **studies):
    downloads = {"samples_on_disk": SAMPLES_ON_DISK}
    return {"archives": server.archives, "downloads": downloads, "studies": studies}


@pytest.fixture(scope="module")
def clean(server, run_workflow, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean") / "my project"
    on_disk = []

    def count_samples(_):
        walked = os.walk(folder / "work")
        on_disk.append(sum(any(".fastq" in name for name in names) for _, _, names in walked))

    server.on_request = count_samples
    settings = config(server, geo=GEO_STUDY, arrayexpress={"accession": "E-MTAB-3428"})
    run_workflow(folder, settings, cores=4)
    server.on_request = None
    return SimpleNamespace(
        folder=folder, settings=settings, on_disk=on_disk, requests=list(server.requests)
    )


@pytest.mark.parametrize("study", ["geo", "arrayexpress"])
def test_planted_genes_and_peak_times_are_recovered(clean, planted, study):
    rhythm, truth = read(clean.folder / f"results/{study}/rhythm.tsv"), planted.truth
    called = rhythm.loc[truth.index, "q"] <= 0.01
    errors = np.abs(
        circular.difference(rhythm.loc[truth.index, "peak_time"], truth["peak_time"], 24)
    )
    assert called[truth["rhythmic"]].all()
    assert called[~truth["rhythmic"]].sum() <= 2
    assert errors[truth["rhythmic"]].max() < 1.5


def test_only_selected_reads_are_fetched_and_each_file_once(clean, server):
    files = [key for key in clean.requests if key.endswith(".gz")]
    assert len(files) == len(set(files))
    assert sum(".fastq" in key for key in files) == 8 * 4 + 8
    assert sum("cdna" in key for key in files) == 1


def test_reads_never_pile_up_and_are_gone_at_the_end(clean):
    assert 1 <= max(clean.on_disk) <= SAMPLES_ON_DISK
    assert not list(clean.folder.rglob("*fastq*"))


def test_remote_names_stay_text(clean):
    rates = read(clean.folder / "results/arrayexpress/mapping.tsv")
    assert rates.index[0] == "../liver $(touch x) '{0}'"
    assert (rates["reads"] == 12000).all() and (rates["mapping_rate"] > 0.99).all()
    assert len(list(clean.folder.glob("work/arrayexpress/salmon/*/quant.sf"))) == 8
    assert not list(clean.folder.parent.rglob("x"))


def test_a_smaller_selection_from_another_mirror_fetches_nothing(clean, run_workflow):
    assert "Nothing to be done" in run_workflow(clean.folder, clean.settings).output
    with ArchiveServer() as mirror:
        fewer = config(mirror, geo=GEO_STUDY | {"exclude": {"title": "liver, hour 3"}})
        planned = run_workflow(clean.folder, fewer, "--dry-run").output
    assert "measure_study" in planned
    assert "fetch_reads" not in planned and "quantify_sample" not in planned


def test_faults_and_a_kill_end_in_the_clean_result(clean, server, run_workflow, tmp_path):
    settings = config(server, geo=GEO_STUDY)
    runs = [run["run_accession"] for run in server.ena_runs]
    server.bytes_sent.clear()
    server.fail("series_matrix", "html", "drop")
    server.fail("filereport", 429)
    server.fail("cdna.all", 500, "drop")
    server.fail(f"{runs[1]}_2", "stall")
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(settings))
    command = [sys.executable, "-m", "snakemake", "-s", SNAKEFILE, "--configfile", "config.yaml"]
    with subprocess.Popen(
        [*command, "--cores", "1"], cwd=tmp_path, start_new_session=True, stderr=subprocess.DEVNULL
    ) as process:
        try:
            assert server.stalled.wait(300)
        finally:
            os.killpg(process.pid, signal.SIGKILL)

    run_workflow(tmp_path, settings, "--unlock")
    damaged = next(key for key in server.files if f"{runs[1]}_2" in key)
    server.fail(damaged, *["corrupt"] * 4)
    assert (
        "MD5" in run_workflow(tmp_path, settings, "--rerun-incomplete", cores=1, check=False).output
    )
    server.fail(damaged, "drop", 429, 500, "drop")
    run_workflow(tmp_path, settings, "--rerun-incomplete", cores=1)

    assert server.pending_faults == []
    for table in ("rhythm.tsv", "mapping.tsv"):
        ours, expected = (folder / "results/geo" / table for folder in (tmp_path, clean.folder))
        assert ours.read_bytes() == expected.read_bytes()
    for key, sent in server.bytes_sent.items():
        if key.endswith((".fastq.gz", ".fa.gz")) and key != damaged:
            assert sent == len(server.files[key]), key


def test_real_local_reads_quantify_and_a_failed_sample_stops_the_study(
    shared, run_workflow, tmp_path
):
    reads = shared / "archive-samples/reads"
    files = {"a": "a.chr21.{}.fq.gz", "b": "b.chr21.{}.fq.gz", "mouse": "SRR10876945_{}.fastq.gz"}
    rows = [f"{name},{reads / f.format(1)},{reads / f.format(2)}\n" for name, f in files.items()]
    (tmp_path / "units.csv").write_text("sample,fq1,fq2\n" + "".join(rows))
    study = {"reads": "units.csv", "transcriptome": str(reads / "transcriptome.chr21.fa.gz")}
    target = "results/chr21/samples.tsv"
    with ArchiveServer() as server:
        failed = run_workflow(tmp_path, config(server, chr21=study), target, check=False)
        assert "mouse (low_mapping_rate" in failed.output
        assert read(tmp_path / "results/chr21/mapping.tsv")["mapped_reads"]["a"] == 1154
        run_workflow(
            tmp_path, config(server, chr21=study | {"exclude": {"sample": "mouse"}}), target
        )
    assert list(read(tmp_path / target).index) == ["a", "b"]
    assert server.requests == []
