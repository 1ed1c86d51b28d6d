"""The routes that need no salmon, and the targets that fetch only metadata or annotation."""

import json
import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from circaflow.annotation import read_gmt
from circaflow.simulation import simulate_study, timed_samples
from circaflow.study import load_study
from tests.archive_server import ArchiveServer
from tests.sources.salmon2_stand_in import install_stand_in
from tests.sources.simulated_arrays import simulate_cel, simulate_chip

SIMULATED = simulate_study(200, timed_samples(conditions=["mouse"]), noise=0.1)
EXPRESSION = SIMULATED.expression.set_axis([str(1000 + i) for i in range(200)])


def read(path):
    return pd.read_csv(path, sep="\t", index_col=0, dtype={"gene": str})


@pytest.fixture
def server():
    with ArchiveServer() as server:
        yield server


def test_gse34018_as_a_series_matrix_gives_the_local_calls(shared, server, run_workflow, tmp_path):
    data = shared / "data/mouse_liver_gse34018"
    expression, samples = read(data / "expression.tsv.gz"), read(data / "samples.tsv")
    symbols = read(data / "genes.tsv")["symbol"].reindex(expression.index).fillna("")
    described = samples.drop(columns="time").rename(columns={"condition": "genotype/variation"})
    server.add_geo_array("GSE34018", expression, described, symbols, linear=True)
    common = {"condition": "condition", "reference": "wild-type"}
    local = {"expression": str(data / "expression.tsv.gz"), "samples": str(data / "samples.tsv")}
    studies = {
        "local": common | local | {"scale": "log2"},
        "geo": common | {"accession": "GSE34018", "columns": {"condition": "genotype/variation"}},
    }
    tables = ("rhythm", "differential_rhythm", "differential_expression")
    targets = [f"results/{study}/{table}.tsv" for study in studies for table in tables]
    run_workflow(tmp_path, {"archives": server.archives, "studies": studies}, *targets)

    for table in tables:
        ours, expected = (read(tmp_path / f"results/{s}/{table}.tsv") for s in ("geo", "local"))
        assert (
            set(ours.index[ours["q"] <= 0.1]) == set(expected.index[expected["q"] <= 0.1]) != set()
        )
        np.testing.assert_allclose(ours.loc[expected.index, "p"], expected["p"], rtol=1e-5)
    assert ours.loc["13170", "symbol"] == "Dbp"


def test_arrays_and_salmon_folders_need_no_salmon(shared, server, run_workflow, tmp_path):
    server.add_geo_cel("GSE54650", EXPRESSION, SIMULATED.samples, SIMULATED.truth.index)
    rng = np.random.default_rng(0)
    chip = simulate_chip([f"{gene}_at" for gene in EXPRESSION.index], rng)
    (tmp_path / "chip.cdf").write_bytes(chip.cdf())
    for name, levels in EXPRESSION.items():
        (tmp_path / f"{name}.CEL").write_bytes(simulate_cel(chip, levels.to_numpy(), rng))
    SIMULATED.samples.assign(cel=SIMULATED.samples.index + ".CEL").to_csv(tmp_path / "cels.csv")
    salmon = shared / "archive-samples/salmon"
    studies = {
        "geo": {"accession": "GSE54650"},
        "local": {"arrays": "cels.csv", "cdf": "chip.cdf"},
        "folders": {"salmon": str(salmon), "transcript_genes": str(salmon / "tx2gene.csv.gz")},
    }
    targets = ["results/geo/rhythm.tsv", "results/local/rhythm.tsv", "results/geo/run.json"]
    settings = {"archives": server.archives, "studies": studies}
    run_workflow(
        tmp_path, settings, *targets, "work/folders/study.npz", env=without_salmon(tmp_path)
    )

    for study, suffix in (("geo", ""), ("local", "_at")):
        rhythm = read(tmp_path / f"results/{study}/rhythm.tsv").loc[EXPRESSION.index + suffix]
        strongest = np.argsort(-rhythm["amplitude"].to_numpy())[:50]
        assert SIMULATED.truth["rhythmic"].iloc[strongest].mean() > 0.9
    record = json.loads((tmp_path / "results/geo/run.json").read_text())["study"]["source"]
    assert (record["values"], record["method"]) == ("raw", "RMA")
    study = load_study(tmp_path / "work/folders/study.npz")
    assert study.counts["SAMN13836348"].sum() == pytest.approx(894, abs=10)


def without_salmon(folder):
    """A PATH with every program but salmon."""
    (folder / "bin").mkdir()
    places = [Path(place) for place in reversed(os.get_exec_path())]
    programs = {path.name: path for place in places for path in place.glob("*")}
    for name in programs.keys() - {"salmon"}:
        (folder / "bin" / name).symlink_to(programs[name])
    return {"PATH": str(folder / "bin")}


def test_the_sheet_comes_first_and_mistakes_cost_no_download(server, run_workflow, tmp_path):
    server.add_geo_rnaseq("GSE1", EXPRESSION, SIMULATED.samples, fragments=2000)

    def settings(**study):
        return {"archives": server.archives, "studies": {"liver": {"accession": "GSE1", **study}}}

    size = sum(len(body) for key, body in server.files.items() if key.endswith(".fastq.gz"))
    shown = run_workflow(tmp_path, settings(), "sample_sheets").output
    assert "condition: 'mouse' (12)" in shown and f"Download: {size / 1e6:.1f} MB" in shown
    assert read(tmp_path / "results/liver/source_samples.tsv")["download_bytes"].sum() == size

    mistake = settings(select={"condition": "xyz"})
    assert "'mouse'" in run_workflow(tmp_path, mistake, check=False).output
    failed = run_workflow(tmp_path, settings(), check=False, env=without_salmon(tmp_path))
    assert "apt install salmon" in failed.output
    assert not any(".fastq" in key for key in server.requests)


def test_annotation_is_fetched_once(server, run_workflow, tmp_path):
    server.add_gene_info("mouse", ["13170"], ["Dbp"])
    server.files["www.informatics.jax.org/downloads/reports/HOM_MouseHumanSequence.rpt"] = (
        b"DB Class Key\tCommon Organism Name\tSymbol\tEntrezGene ID\n"
        b"1\tmouse, laboratory\tDbp\t13170\n1\thuman\tDBP\t1628\n"
    )
    msigdb = "data.broadinstitute.org/gsea-msigdb/msigdb/release"
    server.files[f"{msigdb}/2025.1.Mm/mh.all.v2025.1.Mm.symbols.gmt"] = b"CLOCK\tna\tDbp\n"
    targets = [
        "resources/annotation/mus_musculus.genes.tsv",
        "resources/annotation/mouse_human_homologs.tsv",
        "resources/gene_sets/hallmark.mouse.gmt",
    ]
    for _ in range(2):
        run_workflow(tmp_path, {"archives": server.archives, "studies": {}}, *targets)
    assert len(server.requests) == 3
    assert read(tmp_path / targets[0]).loc["13170", "symbol"] == "Dbp"
    assert read(tmp_path / targets[1]).loc["Dbp", "human_symbol"] == "DBP"
    assert read_gmt(tmp_path / targets[2]) == {"CLOCK": ["Dbp"]}


@pytest.mark.parametrize(
    ("study", "salmon", "cause"),
    [
        ({"values": "processed"}, "1.10.1", "GSE1 has no processed matrix"),
        ({}, "3.0.0", "needs salmon 1.10 to 2"),
    ],
    ids=["route", "salmon"],
)
def test_an_error_after_the_sheet_arrives_is_shown_the_first_time(
    server, run_workflow, tmp_path, study, salmon, cause
):
    server.add_geo_rnaseq("GSE1", EXPRESSION, SIMULATED.samples, fragments=1)
    config = {"archives": server.archives, "studies": {"liver": {"accession": "GSE1", **study}}}
    path = f"{install_stand_in(tmp_path / 'bin', salmon)}{os.pathsep}{os.environ['PATH']}"
    output = run_workflow(tmp_path, config, check=False, env={"PATH": path}).output
    assert "Finished jobid" in output  # the checkpoint
    assert re.search(f"Error: study 'liver'.*{cause}", output)
    assert not any(key.endswith((".fastq.gz", ".fa.gz")) for key in server.requests)
