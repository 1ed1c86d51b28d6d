"""DODR, permutations, gene sets and the simulation, as a user runs them."""

import numpy as np
import pandas as pd
import pytest

from circaflow.results import read_result
from circaflow.simulation import simulate_study, timed_samples
from circaflow.simulation.cohort import simulate_cohort
from circaflow.simulation.study import draw_truth
from circaflow.tables import write_table

ANALYSES = ["dodr", "permutation", "gene_sets", "lomb_scargle"]
COLLECTIONS = {"drugs": "sets.gmt", "diseases": "other.gmt"}


def write_study(folder, samples=None):
    """Genes 1-30 lose their rhythm, 61-90 peak together, and 501-530 go up."""
    truth = draw_truth(np.random.default_rng(1), 800, 0.4, 30 / 320, 3, -3, 0)
    truth.loc["gene061":"gene090", "peak_time"] = np.linspace(5, 7, 30)
    truth.loc["gene501":"gene530", "log2_fold_change"] = 2.0
    study = simulate_study(truth, samples, missing=0.01, noise=0.7)
    study.expression.iloc[-1] = 5.0
    write_table(study.expression, folder / "expression.tsv")
    write_table(study.samples, folder / "samples.tsv")
    starts = {"lost": 0, "together": 60, "up": 500, "NA": 150, "007": 600}
    lines = [[name, "na", *truth.index[at : at + 30].str.upper()] for name, at in starts.items()]
    (folder / "sets.gmt").write_text("".join("\t".join(line) + "\n" for line in lines))
    files = {"expression": "expression.tsv", "samples": "samples.tsv", "gene_sets": "sets.gmt"}
    return files | {"scale": "log2", "condition": "condition", "analyses": ANALYSES}


@pytest.fixture(scope="module")
def finished(tmp_path_factory, run_workflow):
    folder = tmp_path_factory.mktemp("compare")
    study = write_study(folder) | {"permutations": 14, "annotations": COLLECTIONS}
    (folder / "other.gmt").write_text("first\tna\tgene001\n")
    config = {"studies": {"liver": study}}
    run_workflow(folder, config)
    return folder, config


def result(finished, name):
    return read_result(finished[0] / "results" / "liver" / f"{name}.tsv")


def test_dodr_finds_the_lost_rhythms_and_agrees_with_limorhyde(finished):
    table = result(finished, "dodr")
    assert list(table.columns[:2]) == ["gene", "symbol"]
    assert (table["q"][:30] <= 0.1).mean() > 0.8
    assert (table["q"][30:] <= 0.1).sum() < 10
    assert table["status"].iloc[-1] == "constant"
    assert result(finished, "agreement").set_index("cutoff").loc[0.1, "kappa"] > 0.7
    assert (result(finished, "lomb_scargle")["q"][30:320] <= 0.1).all()


def test_shuffled_labels_give_few_calls(finished):
    assert result(finished, "permutation_counts")["permutation"].nunique() == 14
    row = result(finished, "permutation").set_index("cutoff").loc[0.1]
    assert row["permuted_dodr"] < row["dodr"] / 3
    overall = read_result(finished[0] / "results/method_comparison.tsv").set_index("cutoff")
    assert overall.loc[0.1, "permuted_dodr"] == pytest.approx(row["permuted_dodr"])


def test_each_gene_set_test_finds_its_set(finished):
    best = result(finished, "gene_sets").groupby("test").first()
    assert best["set"].to_dict() == {"differential_expression": "up"} | dict.fromkeys(
        ["amplitude_change", "amplitude_loss", "lost_rhythm"], "lost"
    )
    assert (best["q"] < 0.01).all()
    assert best.loc["amplitude_change", "direction"] == "down"
    phases = result(finished, "phase_sets").groupby("condition").first()
    assert phases["set"].tolist() == ["together"] * 2
    assert np.allclose(phases["peak_time"], 6, atol=0.3)
    counts = result(finished, "annotated_genes")["set"].value_counts()
    assert counts[["lost", "together", "NA"]].tolist() == [30] * 3


def test_a_changed_config_reruns_only_what_it_touches(finished, run_workflow):
    folder, config = finished
    study = config["studies"]["liver"] | {"permutations": 20}
    study["annotations"] = dict(zip(COLLECTIONS, reversed(COLLECTIONS.values()), strict=True))
    planned = run_workflow(folder, {"studies": {"liver": study}}, "--dry-run").output
    assert "permutations/14-20.npz" in planned
    assert planned.count("rule permute_labels:") == 1
    assert "rule fit_" not in planned
    assert "rule annotate_cycling_genes:" in planned
    assert "rule phase_sets:" not in planned


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"condition": "age"}, "DODR compares two groups"),
        ({"gene_sets": "absent.gmt"}, "absent.gmt"),
        ({"gene_sets": None}, "needs GMT files"),
    ],
)
def test_mistakes_stop_the_run_before_any_job(tmp_path, run_workflow, change, message):
    samples = timed_samples().assign(age=np.random.default_rng(1).uniform(20, 80, 24))
    config = {"studies": {"liver": write_study(tmp_path, samples) | change}}
    assert message in run_workflow(tmp_path, config, check=False).output
    assert not (tmp_path / "work").exists()


def test_gene_sets_on_inferred_phases_and_none_after_a_failed_ordering(tmp_path, run_workflow):
    studies = {}
    for name, clock in (("ordered", 1.0), ("clockless", 0.0)):
        cohort = simulate_cohort(80, 400, clock=clock, rhythmic=0.4 * clock, amplitude=0.6)
        write_table(cohort.expression, tmp_path / f"{name}.tsv")
        studies[name] = {"expression": f"{name}.tsv", "scale": "log2", "gene_sets": "sets.gmt"}
        if clock:
            early = cohort.truth.query("rhythmic").nsmallest(20, "peak_time").index
            (tmp_path / "sets.gmt").write_text("\t".join(["early", "na", *early]))
    run_workflow(tmp_path, {"report": False, "studies": studies})
    row = read_result(tmp_path / "results/ordered/phase_sets.tsv").iloc[0]
    assert row["q"] < 1e-4
    assert row["time_scale"] == "internal"
    assert not (tmp_path / "results/clockless/phase_sets.tsv").exists()


def test_the_papers_comparison_on_mouse_liver(tmp_path, run_workflow, shared):
    data, annotation = shared / "data/mouse_liver_gse34018", shared / "data/annotation"
    study = {name: str(next(data.glob(f"{name}.*"))) for name in ("expression", "samples", "genes")}
    study |= {"scale": "log2", "condition": "condition", "analyses": ["dodr", "gene_sets"]}
    study["gene_sets"] = [str(annotation / n) for n in ("go_bp.mouse.gmt.gz", "reactome.mouse.gmt")]
    run_workflow(tmp_path, {"preset": "published", "report": False, "studies": {"liver": study}})
    ours = result([tmp_path], "dodr").set_index("gene")["p"].dropna()
    r = read_result(shared / "reference/gse34018/expected.tsv.gz").set_index("gene")["dodr_p"]
    r = pd.to_numeric(r, errors="coerce").dropna()
    assert set(ours.index) == set(r.index)
    assert np.log10(ours / r).abs().median() < 0.005
    best = result([tmp_path], "gene_sets").groupby("test").first().loc["amplitude_change"]
    assert best[["set", "direction"]].tolist() == ["REACTOME_CIRCADIAN_CLOCK", "down"]


def test_the_simulation_gives_the_same_tables_on_one_core_and_two(tmp_path, run_workflow):
    power = {"time_points": 4, "replicates": 2, "amplitudes": 2}
    settings = {"data_sets": 5, "genes": 1120, "time_points": 6, "presets": "published"}
    tables = []
    for cores in (1, 2):
        run_workflow(
            tmp_path / str(cores), {"simulation": settings | {"power": power}}, cores=cores
        )
        files = (tmp_path / f"{cores}/results/simulation").glob("*.tsv")
        tables.append({path.stem: path.read_text() for path in files})
    assert tables[0] == tables[1]
    assert set(tables[0]) == {"detection", "null", "false_discoveries", "power"}
    assert (read_result(tmp_path / "1/results/simulation/detection.tsv")["genes"] == 5).all()
