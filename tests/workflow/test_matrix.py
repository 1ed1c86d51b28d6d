"""From a matrix to result tables, through Snakemake."""

import hashlib
import json
import re

import pandas as pd
import pytest

from circaflow.simulation import simulate_study
from circaflow.stats import circular
from circaflow.tables import write_table

TABLES = ("rhythm", "differential_rhythm", "differential_expression")
STUDY = {
    "expression": "matrix.tsv",
    "scale": "log2",
    "samples": "samples.tsv",
    "condition": "condition",
}


def targets(*studies, tables=TABLES):
    return [f"results/{study}/{table}.tsv" for study in studies for table in tables]


def read(folder, study, table):
    return pd.read_csv(folder / "results" / study / f"{table}.tsv", sep="\t", index_col="gene")


def rules_run(result):
    return set(re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):", result.output, re.MULTILINE))


@pytest.fixture
def folder(tmp_path):
    study = simulate_study(400, amplitude=3)
    write_table(study.expression, tmp_path / "matrix.tsv")
    write_table(study.samples, tmp_path / "samples.tsv")
    return tmp_path


def test_demo_recovers_its_truth_on_any_number_of_cores(run_workflow, tmp_path):
    one, two = tmp_path / "one", tmp_path / "two"
    run_workflow(one, cores=1)
    run_workflow(two, cores=2)
    for path in (one / "results").rglob("*.tsv"):
        assert path.read_bytes() == (two / path.relative_to(one)).read_bytes()
    truth = pd.read_csv(one / "resources/demo/truth.tsv", sep="\t", index_col="gene")
    rhythm, changes = (read(one, "demo", table).query("significant") for table in TABLES[:2])
    assert len(rhythm) > 1000
    assert truth["rhythmic"][rhythm.index].mean() > 0.87
    assert truth["differential"][changes.index].mean() > 0.85
    assert changes.loc["Dbp", "change"] == "loss"
    assert len(read(one, "demo", "rhythm")) == len(truth)
    assert all(log.stat().st_size for log in (one / "logs").rglob("*.log"))

    record = json.loads((one / "results/demo/run.json").read_text())
    matrix = "resources/demo/counts.tsv"
    assert record["sha256"][matrix] == hashlib.sha256((one / matrix).read_bytes()).hexdigest()
    assert (record["seed"], record["settings"]["preset"]) == (1, "calibrated")
    assert record["versions"]["pandas"] == pd.__version__


def real_study(shared, name, scale, **settings):
    files = {path.name.partition(".")[0]: str(path) for path in (shared / "data" / name).iterdir()}
    return files | {"scale": scale} | settings


def test_published_gse34018(run_workflow, shared, tmp_path):
    study = real_study(shared, "mouse_liver_gse34018", "log2", condition="condition")
    run_workflow(tmp_path, {"preset": "published", "studies": {"liver": study}}, *targets("liver"))
    rhythm, changes, levels = (read(tmp_path, "liver", table) for table in TABLES)
    calls = (rhythm["q"] <= 0.01).sum(), (changes["q"] <= 0.1).sum(), (levels["q"] <= 0.01).sum()
    assert calls == (1249, 658, 1172)
    expected = pd.read_csv(shared / "reference/gse34018/expected.tsv.gz", sep="\t", index_col=0)
    assert (changes["p"] / expected["dr_p"] - 1).abs().max() < 1e-6
    assert (levels["p"] / expected["de_p"] - 1).abs().max() < 1e-6


def test_default_preset_finds_known_biology(run_workflow, shared, tmp_path):
    pairs = {name: [f"{name}_KO", f"{name}_WT"] for name in ("Bmal1", "Cry12")}
    groups = {"condition": "condition"}
    studies = {
        "liver": real_study(shared, "mouse_liver_gse34018", "log2", **groups),
        "fat": real_study(shared, "mouse_liver_hfd_gse108688", "counts", **groups, voom=True),
        "knockouts": real_study(
            shared, "mouse_liver_ko_gse135898", "counts", **groups, contrasts=pairs
        ),
        "cortex": real_study(
            shared, "human_cortex_gse71620", "log2", condition="age", covariates="sex"
        ),
        "muscle": real_study(
            shared, "human_muscle_gse129843", "linear", **groups, subject="subject"
        ),
    }
    del studies["fat"]["samples"]  # its headers hold the times and the diets
    run_workflow(tmp_path, {"studies": studies}, *targets(*studies))

    def by_symbol(study, table):
        return read(tmp_path, study, table).set_index("symbol")

    assert by_symbol("liver", "differential_rhythm").loc["Arntl", "amplitude_change"] < -0.5
    dbp = read(tmp_path, "fat", "rhythm").filter(like="ENSMUSG00000059824", axis=0).iloc[0]
    assert 8 < dbp["peak_time_NC"] < 12
    nr1d2 = by_symbol("knockouts", "differential_rhythm").loc["Nr1d2"].set_index("contrast")
    assert list(nr1d2.index) == ["Bmal1", "Cry12", "overall"]
    assert nr1d2["significant"].all()
    assert (nr1d2["amplitude_change"][:2] < -1).all()
    assert {"PER3", "NR1D1"} < set(by_symbol("cortex", "rhythm").nsmallest(5, "p").index)
    peaks = by_symbol("muscle", "rhythm")["peak_time_restricted"]
    assert abs(circular.difference(peaks["ARNTL"], peaks["PER3"])) > 9


def test_only_what_changed_runs_again(run_workflow, folder):
    run_workflow(folder, {"studies": {"a": STUDY}}, *targets("a"))
    assert not rules_run(run_workflow(folder, {"studies": {"a": STUDY}}, *targets("a")))
    loose = read(folder, "a", "rhythm")["significant"].sum()

    strict = STUDY | {"cutoffs": {"rhythm": "1e-6"}}
    result = run_workflow(folder, {"studies": {"a": strict}}, *targets("a"))
    assert rules_run(result) == {"call_rhythms", "call_differences"}
    assert 0 < read(folder, "a", "rhythm")["significant"].sum() < loose

    split = {key: STUDY[key] for key in ("expression", "scale")} | {"split_by": "condition"}
    wanted = [*targets("a"), *targets("b/knockout", "b/wild-type", tables=["rhythm"])]
    result = run_workflow(folder, {"studies": {"a": strict, "b": split}}, *wanted)
    assert "dataset=a" not in result.output
    alone, joint = read(folder, "b/knockout", "rhythm"), read(folder, "a", "rhythm")
    pd.testing.assert_series_equal(
        alone["amplitude"], joint["amplitude_knockout"], check_names=False
    )


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("studies:\n  a: {}\n  a: {}\n", "config.yaml, line 3: 'a' is set twice"),
        ({"studys": {"a": STUDY}}, "unknown key 'studys'. Did you mean 'studies'"),
        ({"studies": {"a": STUDY | {"samples": "sheet.tsv"}}}, "sheet.tsv: there is no such file"),
        (
            {"studies": {"a": STUDY | {"select": {"time": [0, 12]}}}},
            "samples.tsv: The 'wild-type' samples",
        ),
    ],
)
def test_mistakes_stop_the_run_before_any_job(run_workflow, folder, config, message):
    assert message in run_workflow(folder, config, check=False).output
    assert not (folder / "work").exists()


def test_a_contradicted_scale_is_explained_on_the_terminal_and_in_the_log(run_workflow, folder):
    result = run_workflow(folder, {"studies": {"a": STUDY | {"scale": "counts"}}}, check=False)
    assert "matrix.tsv: The values go down to" in result.output
    assert "`scale: log2`" in (folder / "logs/a/prepare_study.log").read_text()


def test_h5ad_gives_the_same_tables(run_workflow, folder):
    import anndata

    matrix, samples = (
        pd.read_csv(folder / name, sep="\t", index_col=0) for name in ("matrix.tsv", "samples.tsv")
    )
    anndata.AnnData(matrix.T, obs=samples).write_h5ad(folder / "data.h5ad")
    other = {"expression": "data.h5ad", "scale": "log2", "condition": "condition"}
    run_workflow(
        folder, {"studies": {"a": STUDY, "b": other}}, *targets("a", "b", tables=["rhythm"])
    )
    pd.testing.assert_frame_equal(read(folder, "a", "rhythm"), read(folder, "b", "rhythm"))
