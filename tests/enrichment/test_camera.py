"""CAMERA against the answers of limma 3.54.1, and on null sets."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from circaflow import InputError
from circaflow.enrichment import camera, camera_preranked, match_sets
from circaflow.enrichment.rhythms import differential_sets
from circaflow.rhythm.building import build_model
from circaflow.study.design import read_design
from circaflow.study.settings import ModelSettings

VALUES, SAMPLES, ANSWERS = (
    pd.read_csv(Path(__file__).parent / "r_answers" / f"{name}.tsv.gz", sep="\t")
    for name in ("values", "samples", "answers")
)
SETS = match_sets({"r": ANSWERS["members"].str.split().to_dict()}, VALUES.index)
ANGLE = SAMPLES["time"] * np.pi / 12
DESIGN = np.c_[np.ones(18), SAMPLES["changed"], np.cos(ANGLE), np.sin(ANGLE)]
CONTRAST = [0, 1, 0, 0]


@pytest.mark.parametrize(
    ("answer", "options"),
    [
        ("preset", {"correlation": 0.01}),
        ("no_trend", {"correlation": 0.01, "trend": False}),
        ("estimated", {}),
    ],
)
def test_camera_matches_limma(answer, options):
    table = camera(VALUES, DESIGN, CONTRAST, SETS, **options).sort_values("set")
    assert_allclose(table["p"], ANSWERS[answer], 1e-6)


def test_preranked_matches_limma_in_any_order_of_genes():
    statistic = (VALUES["V18"] - VALUES["V1"]).sample(frac=1, random_state=1)
    assert_allclose(
        camera_preranked(statistic, SETS).sort_values("set")["p"], ANSWERS["preranked"], 1e-6
    )


def test_the_published_workflow_matches_limma():
    samples = SAMPLES.set_axis(VALUES.columns)
    model = build_model(read_design(samples, ModelSettings("published", "changed")))
    no_tables = pd.DataFrame(columns=["contrast"])
    table = differential_sets(VALUES, model, no_tables, no_tables, SETS).sort_values("set")
    assert_allclose(table["p"], ANSWERS["preset"], 1e-6)
    assert table["direction"].tolist() == ANSWERS["direction"].str.lower().tolist()


def test_only_the_estimated_correlation_holds_on_sets_that_move_together():
    rng = np.random.default_rng(1)
    module = np.arange(20_000) // 20
    values = pd.DataFrame(rng.normal(size=(20_000, 18)))
    values.iloc[:6000] += 0.5 * rng.normal(size=(1000, 18))[module[:6000]]
    sets = match_sets({"": {n: range(20 * n, 20 * n + 20) for n in range(300)}}, values.index)
    estimated = camera(values, DESIGN, CONTRAST, sets)
    assert estimated["correlation"].mean() == pytest.approx(0.2, abs=0.03)
    assert np.mean(estimated["p"] <= 0.05) < 0.075
    assert np.mean(camera(values, DESIGN, CONTRAST, sets, 0.01)["p"] <= 0.05) > 0.2


def test_missing_values_and_statistics_are_left_out():
    gapped = VALUES.mask(np.random.default_rng(1).random(VALUES.shape) < 0.03)
    gapped.iloc[0] = np.nan
    table = camera(gapped, DESIGN, CONTRAST, SETS)
    assert table.loc[0, ["set", "genes", "direction"]].tolist() == [1, 19, "up"]
    assert table["p"].notna().all()


def test_a_design_that_cannot_answer_is_refused():
    with pytest.raises(InputError, match="a row a sample"):
        camera(VALUES, DESIGN[1:], CONTRAST, SETS)
    with pytest.raises(InputError, match="confounded"):
        camera(VALUES, DESIGN[:, [0, 1, 1, 2]], CONTRAST, SETS)
