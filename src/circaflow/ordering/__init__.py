"""The phases of untimed samples: a probabilistic model of the clock, and CYCLOPS as published."""

from circaflow.ordering.agreement import accuracy, accuracy_by_size, aligned, median_error
from circaflow.ordering.default import order, place
from circaflow.ordering.misalignment import group_misalignment
from circaflow.ordering.model import PhaseModel, load_model
from circaflow.ordering.prior import atlas_prior, derive_prior, read_prior
from circaflow.ordering.published.comparison import cyclops_by_group, lost_rhythms, peak_agreement
from circaflow.ordering.published.cosinor import modified_cosinor
from circaflow.ordering.published.run import cyclops
from circaflow.ordering.published.seeds import seed_lists
from circaflow.ordering.result import Ordering
from circaflow.ordering.training import train_clock

__all__ = [
    "Ordering",
    "PhaseModel",
    "accuracy",
    "accuracy_by_size",
    "aligned",
    "atlas_prior",
    "cyclops",
    "cyclops_by_group",
    "derive_prior",
    "group_misalignment",
    "load_model",
    "lost_rhythms",
    "median_error",
    "modified_cosinor",
    "order",
    "peak_agreement",
    "place",
    "read_prior",
    "seed_lists",
    "train_clock",
]
