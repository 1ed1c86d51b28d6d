"""The timed cohorts of the ordering benchmarks, the stresses put on them, and the peers."""

import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import SHARED
from circaflow import InputError
from circaflow.annotation import best_rows, main_names
from circaflow.notes import collected_notes
from circaflow.ordering import atlas_prior, cyclops, derive_prior, median_error, order
from circaflow.study.transform import kept_genes, to_log2

DATA = SHARED / "data"
CHIRAL_GENES = main_names(
    [
        "DBP",
        "PER3",
        "TEF",
        "NR1D2",
        "PER1",
        "PER2",
        "NPAS2",
        "ARNTL",
        "NR1D1",
        "CRY1",
        "CRY2",
        "CIART",
    ]
)
CONTROL = "as few, not bunched"
STRESSES = ("batches", "bunched", CONTROL, "noisy")


@dataclass(frozen=True)
class Cohort:
    """`tissue` is the atlas tissue that its prior must not see."""

    expression: pd.DataFrame
    time: pd.Series
    tissue: str | None = None
    batch: pd.Series | None = None

    def subset(self, positions):
        return replace(
            self, expression=self.expression.iloc[:, positions], time=self.time.iloc[positions]
        )


@cache
def load(folder, scale="log2"):
    samples = pd.read_csv(DATA / folder / "samples.tsv", sep="\t", index_col=0)
    values = pd.read_csv(DATA / folder / "expression.tsv.gz", sep="\t", index_col=0)[samples.index]
    values = values[kept_genes(values.to_numpy(float), scale)]
    logs = to_log2(values.to_numpy(float), scale)
    return pd.DataFrame(logs, values.index, values.columns), samples


def timed(folder, scale, tissue, condition=None):
    expression, samples = load(folder, scale)
    samples = samples[samples["condition"] == condition] if condition else samples
    return Cohort(expression[samples.index], samples["time"], tissue)


def main_cohorts():
    return {
        "human cortex": timed("human_cortex_gse71620", "log2", None),
        "human muscle": timed("human_muscle_gse129843", "linear", "muscle"),
        "hourly liver": timed("mouse_liver_gse11923", "log2", "liver"),
    }


def other_livers():
    return {
        "liver GSE34018": timed("mouse_liver_gse34018", "log2", "liver", "wild-type"),
        "liver GSE36916": timed("mouse_liver_gse36916", "linear", "liver"),
        "liver GSE108688": timed("mouse_liver_hfd_gse108688", "counts", "liver"),
        "liver GSE171975": timed("mouse_liver_per_gse171975", "counts", "liver", "WT"),
    }


def atlas_cohorts():
    expression, samples = load("mouse_atlas_gse54650", "linear")
    return {
        tissue: Cohort(expression[part.index], part["time"], tissue)
        for tissue, part in samples.groupby("tissue")
    }


@cache
def prior_without(tissue):
    """The prior, and its choice of genes, from the other tissues of the atlas."""
    if tissue is None:
        return atlas_prior()
    expression, samples = load("mouse_atlas_gse54650", "linear")
    others = samples[samples["tissue"] != tissue]
    return derive_prior(expression[others.index], others["time"], others["tissue"])


def clock_genes(cohort):
    """The cohort's rows for those of CHIRAL's 12 clock genes that it has."""
    rows = best_rows(cohort.expression, main_names(cohort.expression.index), CHIRAL_GENES)
    return cohort.expression.iloc[rows].set_axis(rows.index)


def stressed(cohort, stress, seed):
    rng = np.random.default_rng(seed)
    genes, samples = cohort.expression.shape
    spread = cohort.expression.std(axis=1).to_numpy()[:, None]
    hours = (cohort.time.to_numpy() - rng.uniform(0, 24)) % 24
    if stress == "batches":  # half of the samples get the batch of their third of the day
        batch = np.where(rng.random(samples) < 0.5, hours // 8, rng.integers(3, size=samples))
        shifts = (spread * rng.standard_normal((genes, 3)))[:, batch.astype(int)]
        batch = pd.Series(batch, cohort.time.index, name="batch")
        return replace(cohort, expression=cohort.expression + shifts, batch=batch)
    if stress in ("bunched", CONTROL):  # the largest subset with four in five samples from one half
        day, night = (rng.permutation(np.flatnonzero(half)) for half in (hours < 12, hours >= 12))
        count = min(len(day) // 4, len(night))
        if stress == CONTROL:
            return cohort.subset(rng.choice(samples, 5 * count, replace=False))
        return cohort.subset(np.r_[day[: 4 * count], night[:count]])
    is_noisy = rng.permutation(samples) < round(0.05 * samples)
    extra = np.sqrt(5**2 - 1) * spread * rng.standard_normal((genes, samples)) * is_noisy
    return replace(cohort, expression=cohort.expression + extra)


def run_default(cohort):
    """Order a cohort, which is told its batches but never its times."""
    prior = prior_without(cohort.tissue)
    if cohort.batch is None:
        return order(cohort.expression, prior=prior)
    return order(cohort.expression, cohort.batch.to_frame(), ["batch"], prior=prior)


def run_cyclops(cohort):
    """CYCLOPS's phases with or without the variation filter, whichever the true times favour."""
    candidates = []
    for variation in (None, (0.14, 0.7)):
        try:
            with collected_notes(silent=True):
                result = cyclops(cohort.expression, variation=variation, shuffles=0)
        except InputError:  # too few seeds pass the filter
            continue
        candidates.append(result.phases["phase"].to_numpy())
    return min(candidates, key=lambda phase: median_error(phase, cohort.time))


def run_chiral(cohorts):
    """CHIRAL's phases and CPU seconds for each cohort; NaN unless $CHIRAL_R names its source."""
    if not (os.environ.get("CHIRAL_R") and shutil.which("Rscript")):
        return [(np.full(len(cohort.time), np.nan), np.nan) for cohort in cohorts]
    with tempfile.TemporaryDirectory() as folder:
        for number, cohort in enumerate(cohorts):
            clock_genes(cohort).to_csv(f"{folder}/{number}.tsv", sep="\t")
        driver = Path(__file__).with_name("ordering_chiral.R")
        subprocess.run(["Rscript", driver, os.environ["CHIRAL_R"], folder], check=True)
        outputs = [np.loadtxt(f"{folder}/{number}.tsv.phases") for number in range(len(cohorts))]
    return [(output[1:] * 12 / np.pi, output[0]) for output in outputs]


def coverage(phases, time):
    """The share of true times inside the intervals, once the mean offset is taken out."""
    offset = np.angle(np.exp(1j * np.pi / 12 * (phases["phase"] - time)).sum()) * 12 / np.pi
    low, high = phases["phase_low"], phases["phase_high"]
    return float(np.mean((time + offset - low) % 24 <= (high - low) % 24))


def show(title, rows):
    print(f"\n{title}\n{pd.DataFrame(rows).round(4).to_string(index=False)}", flush=True)
