"""config/papers.yaml from accessions to figures, and the plan of config/papers-local.yaml."""

import json
from pathlib import Path

import pytest
import yaml

from circaflow.papers.catalogue import FIGURES
from circaflow.results import read_result
from tests.archive_server import ArchiveServer
from tests.papers.stand_ins import LOST, serve_papers

CONFIG = Path(__file__).parents[2] / "config"


def small_papers(archives):
    """Every study, mapping and figure as committed, with fewer repeats and no reports."""
    config = yaml.safe_load((CONFIG / "papers.yaml").read_text())
    for study in config["studies"].values():
        if "permutation" in study["analyses"]:
            study["permutations"] = 2
        if "ordering" in study["analyses"] or "ordering" in study:
            study["ordering"] = study.get("ordering", {}) | {"starts": 5, "shuffles": 20}
    # With one sample at each time, RAIN's p-values cannot reach the paper's cutoffs.
    for name in ("bmal1_liver", "knockout_rnaseq"):
        config["studies"][name] |= {"cutoffs": {"rhythm": 0.2}, "dodr_rhythm_cutoff": 1}
    power = {"time_points": 4, "replicates": 2, "amplitudes": 2}
    config["simulation"] = {"data_sets": 1, "genes": 1120, "presets": "published", "power": power}
    config["figures"] |= {"dpi": 40, "error_rate_runs": 1}
    return config | {"archives": archives, "report": False}


def test_the_whole_config_runs_from_its_accessions(run_workflow, tmp_path):
    with ArchiveServer() as server:
        serve_papers(server)
        config = small_papers(server.archives)
        run_workflow(tmp_path, config, "--keep-going")

    folder = tmp_path / "results" / "figures"
    tables = {name: read_result(folder / f"{name}.tsv") for name in FIGURES}
    for name, table in tables.items():
        assert (folder / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert (folder / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert len(table) and "note" not in table, (name, table)

    # What was planted in the stand-ins comes out in the figures.
    planted = {f"gene{number:02}" for number in range(1, 19)}
    assert set(tables["limorhyde_1a"].nsmallest(10, "q")["symbol"]) <= planted
    assert set(tables["limorhyde_3a"]["study"]) == set(config["figures"]["method_comparison"])
    assert set(tables["limorhyde_4f"]["symbol"]) <= set(LOST)
    lost = set(tables["cyclops_3b"].query("lost")["symbol"])
    assert len(lost) >= 2 and lost <= set(LOST)
    assert tables["cyclops_s2"]["median_error"].max() < 1.5
    assert tables["cyclops_s2"].groupby(["tissue", "genes"]).ngroups == 3 * 4
    assert (tables["ordering_accuracy"][["clock", "cyclops"]] < 2).all(axis=None)
    liver = json.loads((tmp_path / "results/liver_cancer/ordering.json").read_text())
    assert liver["samples"] == 60  # all but the cirrhotic ones
    assert set(read_result(tmp_path / "results/skin/samples.tsv")["time"]) == {9.5, 14.5, 19.5}


def test_the_local_config_plans_every_figure_and_no_download(run_workflow, shared, tmp_path):
    (tmp_path / "shared").symlink_to(shared)
    config = (CONFIG / "papers-local.yaml").read_text()
    output = run_workflow(tmp_path / "run", config, "--dry-run").output
    assert all(f"results/figures/{name}.pdf" in output for name in FIGURES)
    assert "source_samples" not in output


def test_a_local_matrix_replaces_an_accession(run_workflow, shared, tmp_path):
    """The recipe of docs/papers.md. On GSE34018, R calls 1,249, 658 and 1,172 genes."""
    data = shared / "data" / "mouse_liver_gse34018"
    own = dict.fromkeys(["accession", "columns", "select"]) | {
        "expression": str(data / "expression.tsv.gz"),
        "samples": str(data / "samples.tsv"),
        "scale": "log2",
        "condition": "condition",
        "reference": "wild-type",
    }
    with ArchiveServer() as server:
        mine = {"studies": {"bmal1_liver": own}, "archives": server.archives}
        (tmp_path / "mine.yaml").write_text(yaml.safe_dump(mine))
        files = "--configfile", CONFIG / "papers.yaml", tmp_path / "mine.yaml"
        run_workflow(tmp_path, None, "results/figures/limorhyde_1d.pdf", *files)
    assert server.requests == []
    regions = read_result(tmp_path / "results/figures/limorhyde_1d.tsv")
    classes = ["rhythm", "differential_rhythm", "differential_expression"]
    assert [regions.loc[regions[name], "genes"].sum() for name in classes] == [1249, 658, 1172]


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("results/figures/cyclops_1a.pdf", "needs `figures: time_course`"),
        ("figures", "asks for no `figures`"),
    ],
)
def test_a_figure_with_no_data_is_explained(run_workflow, tmp_path, target, message):
    assert message in run_workflow(tmp_path, None, target, "--dry-run", check=False).output
