"""How well trained models tell time: within a study, across laboratories, and after a shift.

Usage: python -m benchmarks.ordering_time [within] [across] [shifts]
"""

import sys
import time

import numpy as np
import pandas as pd

from benchmarks.ordering_cohorts import atlas_cohorts, load, show, timed
from circaflow import train_clock
from circaflow.notes import collected_notes
from circaflow.ordering import group_misalignment

STUDIES = {
    "cortex": ("human_cortex_gse71620", "log2"),
    "muscle": ("human_muscle_gse129843", "linear"),
    "blood": ("human_blood_gse39445", "log2"),
    "arabidopsis": ("arabidopsis_leaf_gse3416", "linear"),
}
LIVERS = {
    "GSE171975": ("mouse_liver_per_gse171975", "counts", "liver", "WT"),
    "GSE108688": ("mouse_liver_hfd_gse108688", "counts", "liver", "NC"),
    "GSE34018": ("mouse_liver_gse34018", "log2", "liver", "wild-type"),
    "GSE36916": ("mouse_liver_gse36916", "linear", "liver"),
}
CLOCKLESS = ("mouse_liver_per_gse171975", "counts", "liver", "PerDKO")


def within():
    rows = []
    for name, study in STUDIES.items():
        expression, samples = load(*study)
        start = time.process_time()
        model = train_clock(expression, samples)
        rows.append({"study": name, **model.accuracy, "seconds": time.process_time() - start})
    show("Cross-validation", rows)


def liver_model():
    liver = atlas_cohorts()["liver"]
    return train_clock(liver.expression, liver.time.to_frame())


def errors_elsewhere(model, cohort):
    sheet = cohort.time.to_frame()
    together = model.predict(cohort.expression, sheet)
    alone = pd.concat(model.predict(cohort.expression[name], sheet) for name in sheet.index)
    row = {}  # a sample that gets no time counts as a guess, which is 6 h off
    for way, table in (("together", together), ("alone", alone)):
        row[way] = table["misalignment"].abs().fillna(6).median()
        row[f"{way} covered"] = np.mean(table["misalignment_low"] * table["misalignment_high"] <= 0)
        row[f"{way} refused"] = table["time"].isna().mean()
    return row


def across():
    model, studies = liver_model(), LIVERS | {"Per knockout": CLOCKLESS}
    table = pd.DataFrame({n: errors_elsewhere(model, timed(*s)) for n, s in studies.items()}).T
    table.loc["mean of four"] = table.loc[list(LIVERS)].mean()
    show("Trained on the atlas' liver", table.reset_index(names="study"))


def shifts():
    expression, samples = load(*STUDIES["muscle"])
    is_new = samples["subject"].isin(samples["subject"].unique()[::2])
    model, new = train_clock(expression.loc[:, ~is_new], samples), samples[is_new]
    rows = []
    for shift in (0, 2, 8):
        told = model.predict(expression[new.index], new.assign(time=new["time"] + shift))
        rows.append({"added": shift, **group_misalignment(told, None, new["subject"]).iloc[0]})
    show("Hours added to the labels of half of the muscle's subjects", rows)


if __name__ == "__main__":
    parts = {"within": within, "across": across, "shifts": shifts}
    with collected_notes(silent=True):
        for part in sys.argv[1:] or parts:
            parts[part]()
