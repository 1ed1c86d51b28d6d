import gzip
import json

import numpy as np
import pandas as pd
import pytest

from circaflow.annotation.table import GENE_NAMES
from circaflow.ordering import atlas_prior, median_error, read_prior
from circaflow.ordering.atlas import catalogue
from circaflow.simulation.cohort import simulate_cohort
from circaflow.tables import write_table


def table(folder, path):
    return pd.read_csv(
        folder / "results" / path, sep="\t", index_col=0, keep_default_na=False, na_values=[""]
    )


def summary(folder, path):
    return json.loads((folder / "results" / path).read_text())


def saved(folder, name, cohort):
    write_table(cohort.expression, folder / f"{name}.tsv")
    write_table(cohort.samples, folder / f"{name}_samples.tsv")
    return {"expression": f"{name}.tsv", "samples": f"{name}_samples.tsv", "scale": "log2"}


def real(shared, name, scale):
    files = {
        key: str(path)
        for path in (shared / "data" / name).iterdir()
        for key in [path.name.partition(".")[0]]
    }
    return files | {"scale": scale}


def test_both_methods_a_saved_model_and_two_cohorts_peaks(run_workflow, tmp_path):
    cohort = simulate_cohort(120, 200, clock=1, noise=0.15, amplitude=0.6, differential=0.3)
    files = saved(tmp_path, "cohort", cohort)
    (tmp_path / "seeds.txt").write_text("\n".join(cohort.expression.index[:16].str.capitalize()))
    published = {"seed_file": "seeds.txt", "shuffles": 20, "starts": 10, "compare_with": "default"}
    model = {"model": "results/default/phase_model.npz"}
    studies = {
        "default": files | {"condition": "condition"},
        "paper": files | {"condition": "condition", "preset": "published", "ordering": published},
        "one": files | {"select": {"sample": ["sample7"]}, "ordering": model},
        "timed": files | {"columns": {"time": "true_phase"}, "analyses": ["time_model"]},
    }
    run_workflow(tmp_path, {"studies": studies})

    for study in ("default", "paper"):
        phases = table(tmp_path, f"{study}/phases.tsv")
        assert median_error(phases["phase"], cohort.samples["true_phase"]) < 1.5
        rhythm = table(tmp_path, f"{study}/rhythm.tsv")
        assert rhythm["significant"][cohort.truth["rhythmic"]].mean() > 0.7
        assert set(rhythm["time_scale"]) == {"internal"}
        changes = table(tmp_path, f"{study}/differential_rhythm.tsv")
        assert (changes["q"][cohort.truth["differential"]] < 0.01).all()
        assert {"symbol", "contrast", "amplitude_change", "peak_shift", "change"} <= set(changes)
        assert "log2_fold_change" in table(tmp_path, f"{study}/differential_expression.tsv")
    assert summary(tmp_path, "paper/ordering.json")["groups"]["case"]["seed_genes"] == 16
    assert summary(tmp_path, "paper/peak_agreement.json")["median_error"] < 1
    assert table(tmp_path, "timed/predicted_times.tsv")["misalignment"].abs().median() < 1
    assert table(tmp_path, "default/clock_strength.tsv").loc["case", "p"] > 0.01
    alone, together = (
        table(tmp_path, f"{name}/phases.tsv")["phase"] for name in ("one", "default")
    )
    assert alone.to_dict() == {"sample7": pytest.approx(together["sample7"])}


def test_a_failed_ordering_withdraws_all_that_an_earlier_one_gave(run_workflow, tmp_path):
    cohort = simulate_cohort(80, 400, clock=1, rhythmic=0.4, amplitude=0.6, differential=0.3)
    (tmp_path / "sets.gmt").write_text("\t".join(["some", "na", *cohort.truth.index[16:60]]))
    sets = {"gene_sets": "sets.gmt", "annotations": "sets.gmt", "condition": "condition"}
    config = {"report": False, "studies": {"a": saved(tmp_path, "a", cohort) | sets}}
    run_workflow(tmp_path, config)
    built = {"rhythm.tsv", "differential_rhythm.tsv", "differential_expression.tsv"}
    built |= {"gene_sets.tsv", "phase_sets.tsv", "annotated_genes.tsv", "phase_model.npz"}
    assert built <= {path.name for path in (tmp_path / "results/a").iterdir()}

    saved(tmp_path, "a", simulate_cohort(80, 400, clock=0, rhythmic=0))
    assert "could not be ordered" in run_workflow(tmp_path, config).output
    assert summary(tmp_path, "a/ordering.json")["verdict"] == "not_ordered"
    assert not built & {path.name for path in (tmp_path / "results/a").iterdir()}
    forced = run_workflow(tmp_path, config, "results/a/rhythm.tsv", check=False)
    assert "failed ordering" in forced.output


def test_a_setting_of_the_other_method_is_refused(run_workflow, tmp_path):
    study = saved(tmp_path, "a", simulate_cohort(10, 20)) | {"ordering": {"seeds": "liver"}}
    result = run_workflow(tmp_path, {"studies": {"a": study}}, check=False)
    assert "`seeds` has no effect with the ordering method 'clock'" in result.output


def test_the_real_cohorts_and_the_shipped_tables(run_workflow, shared, tmp_path):
    names = {"mouse": "mouse_genes", "human": "human_genes", "homologs": "mouse_human_homologs"}
    annotation = {key: f"{shared}/data/annotation/{name}.tsv.gz" for key, name in names.items()}
    atlas = {"normalize": "none", "ordering": {"tissue": "tissue", "annotation": annotation}}
    studies = {
        "skin": real(shared, "human_epidermis_wu2020", "linear") | {"covariates": ["batch"]},
        "lung": real(shared, "human_lung_gse19188", "log2") | {"split_by": "condition"},
        "atlas": real(shared, "mouse_atlas_gse54650", "linear") | atlas,
    }
    targets = ["skin/rhythm.tsv", "lung/healthy/rhythm.tsv", "lung/tumor/ordering.json"]
    targets += ["atlas/clock_prior.tsv", "atlas/cycling_genes.tsv.gz", "atlas/gene_names.tsv.gz"]
    run_workflow(tmp_path, {"studies": studies}, *(f"results/{name}" for name in targets))

    # One batch was sampled around the clock, so there a method that spreads samples can agree.
    sheet = table(tmp_path, "skin/samples.tsv").query("batch == 'GSS0392'")
    published = pd.to_numeric(sheet["published_phase_rad"], errors="coerce").dropna() * 12 / np.pi
    assert (
        median_error(table(tmp_path, "skin/phases.tsv")["phase"][published.index], published) < 1.5
    )
    lung = table(tmp_path, "lung/healthy/rhythm.tsv").set_index("symbol")
    assert lung.loc[["BMAL1", "PER3"], "significant"].all()
    assert summary(tmp_path, "lung/tumor/ordering.json")["verdict"] == "not_ordered"
    pd.testing.assert_frame_equal(
        read_prior(tmp_path / "results/atlas/clock_prior.tsv"), atlas_prior(), atol=2e-5
    )
    derived = table(tmp_path, "atlas/cycling_genes.tsv.gz").fillna("")
    pd.testing.assert_frame_equal(derived, catalogue())
    names = tmp_path / "results/atlas/gene_names.tsv.gz"
    assert gzip.decompress(names.read_bytes()) == gzip.decompress(GENE_NAMES.read_bytes())
