"""Gene set tests on GSE34018 with GO and Reactome, beside R: `python -m benchmarks.enrichment`."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.dodr import LIVER, liver_config, read
from benchmarks.timing import SHARED, print_timings, run_r, time_call, time_workflow
from circaflow import enrichment, limorhyde
from circaflow.annotation import read_gmt
from circaflow.tables import write_table

GMT_FILES = [
    str(SHARED / "data/annotation" / n) for n in ("go_bp.mouse.gmt.gz", "reactome.mouse.gmt")
]


def liver():
    """The matrix by symbol, its samples, and the sets with five or more of its genes."""
    values = read(LIVER / "expression.tsv.gz").rename(index=read(LIVER / "genes.tsv")["symbol"])
    values = values[values.index.notna() & ~values.index.duplicated()]
    known = set(values.index)
    every = (genes for path in GMT_FILES for genes in read_gmt(path).values())
    members = [found for genes in every if len(found := [g for g in genes if g in known]) >= 5]
    return values, read(LIVER / "samples.tsv"), {"all": dict(enumerate(members))}


def measure():
    if not LIVER.is_dir():
        return []
    values, samples, collections = liver()
    sets = enrichment.match_sets(collections, values.index)
    angle = samples["time"] * np.pi / 12
    design = np.c_[np.ones(24), samples["condition"] != "wild-type", np.cos(angle), np.sin(angle)]
    camera = partial(enrichment.camera, values, design, [0, 1, 0, 0], sets)
    fit = limorhyde(values, samples, "condition")
    cycling = fit.rhythm["significant"]
    peaks, changes = fit.rhythm["peak_time_wild-type"][cycling], fit.differential_rhythm[cycling]
    difference = values.iloc[:, 23] - values.iloc[:, 0]
    tasks = {
        "match": (
            f"Matching {len(sets.sizes):,} sets",
            partial(enrichment.match_sets, collections, values.index),
        ),
        "preset": ("CAMERA, preset correlation", partial(camera, 0.01)),
        "estimated": ("CAMERA, estimated correlation", camera),
        "preranked": ("CAMERA, pre-ranked", partial(enrichment.camera_preranked, difference, sets)),
        "phases": ("Phase sets", partial(enrichment.phase_set_enrichment, peaks, sets)),
        "lost": (
            "Over-representation",
            partial(enrichment.over_representation, changes["change"] == "loss", sets),
        ),
        "ranked": (
            "Ranked enrichment",
            partial(enrichment.ranked_enrichment, changes["amplitude_change"], sets),
        ),
    }
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_table(values, folder / "values.tsv")
        pd.DataFrame(design).to_csv(folder / "design.tsv", sep="\t", index=False)
        (folder / "sets.txt").write_text(
            "".join("\t".join(m) + "\n" for m in collections["all"].values())
        )
        r = run_r("enrichment.R", ["limma"], folder)
        for key in sorted(set(r) - {"match"}):
            ratio = tasks[key][1]().sort_values("set")["p"] / np.loadtxt(folder / key)
            print(f"{tasks[key][0]}: p is within a share of {np.abs(ratio - 1).max():.1g} of R's")
    timings = [
        time_call(*task, peer="R limma", peer_seconds=r.get(key)) for key, task in tasks.items()
    ]
    config = liver_config("calibrated", analyses=["gene_sets"], gene_sets=GMT_FILES)
    return [*timings, time_workflow("GSE34018, from matrix to gene set tables", config)]


if __name__ == "__main__":
    print_timings(measure())
