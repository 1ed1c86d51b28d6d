"""`circaflow.analyze` and the workflow give the same tables, to the byte."""

import pytest

import circaflow
from circaflow.simulation import simulate_cohort, simulate_study
from circaflow.tables import write_table

EVERY = ["differential", "permutation", "lomb_scargle", "gene_sets"]


@pytest.mark.parametrize("kind", ["timed", "untimed"])
def test_every_table_is_the_same(tmp_path, run_workflow, monkeypatch, kind):
    settings = {"condition": "condition", "gene_sets": "sets.gmt", "annotations": "sets.gmt"}
    if kind == "timed":
        study = simulate_study(300, amplitude=1, noise=0.3, library_size=1e6)
        study.expression.iloc[-1] = 0
        settings |= {"scale": "counts", "voom": True, "analyses": EVERY, "permutations": 2}
    else:
        study = simulate_cohort(60, 300, clock=1.2, rhythmic=0.3, amplitude=0.6, batches=2)
        settings |= {"scale": "log2", "covariates": "batch", "cutoffs": {"rhythm": 0.05}}
    monkeypatch.chdir(tmp_path)
    study.expression.to_csv("matrix.csv")
    study.samples.to_csv("samples.csv")
    (tmp_path / "sets.gmt").write_text("\t".join(["some", "na", *study.truth.index[10:50]]))
    files = {"expression": "matrix.csv", "samples": "samples.csv"}
    run_workflow(tmp_path, {"studies": {"study": files | settings}})

    written = {path.stem: path.read_text() for path in (tmp_path / "results").rglob("*.tsv")}
    assert {"rhythm", "gene_sets", "sample_quality"} < set(written)
    for given in ((study.expression, study.samples), files.values()):
        tables = circaflow.analyze(*given, **settings).tables
        assert set(tables) == set(written)
        for name, table in tables.items():
            write_table(table, "table.tsv")
            assert (tmp_path / "table.tsv").read_text() == written[name], name
